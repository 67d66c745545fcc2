// What makes a long session quick to open. It is derived from the events and is no part of the ledger's format.
import type Database from 'better-sqlite3';

/** Every step stores these, so indexing them by type would slow each one and speed up nothing. */
export const frequentTypes = ['model.replied', 'tool.called', 'tool.started', 'tool.finished', 'terminal.opened'];

/** SQLite uses a partial index only for a query that repeats its condition. */
export const isRare = `type NOT IN (${frequentTypes.map((type) => `'${type}'`).join(', ')})`;

export function addCaches(database: Database.Database): void {
  database.exec(
    `CREATE INDEX IF NOT EXISTS rare_events ON events (session_id, type, seq) WHERE ${isRare};
     CREATE TABLE IF NOT EXISTS folds (
       session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
       version INTEGER NOT NULL,
       state TEXT NOT NULL
     ) STRICT;`,
  );
}
