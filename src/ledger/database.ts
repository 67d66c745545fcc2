import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { Problem } from '../protocol/problem.ts';
import { ExplainedDatabase, explainFault, isDamage, noteDamage } from './faults.ts';

/** Migration N takes a database from format N to N + 1. A released one is never changed. */
const migrations = [
  `CREATE TABLE sessions (
     id TEXT PRIMARY KEY,
     project TEXT NOT NULL,
     parent_id TEXT REFERENCES sessions ON DELETE CASCADE,
     status TEXT NOT NULL,
     updated_at INTEGER NOT NULL,
     summary TEXT NOT NULL
   ) STRICT;
   CREATE INDEX sessions_by_project ON sessions (project, updated_at);
   CREATE INDEX sessions_by_parent ON sessions (parent_id);
   CREATE TABLE events (
     id INTEGER PRIMARY KEY,
     session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
     seq INTEGER NOT NULL,
     at INTEGER NOT NULL,
     type TEXT NOT NULL,
     body TEXT NOT NULL,
     UNIQUE (session_id, seq)
   ) STRICT;
   CREATE TABLE projects (root TEXT PRIMARY KEY, opened_at INTEGER NOT NULL) STRICT;
   CREATE TABLE tasks (id TEXT PRIMARY KEY, project TEXT NOT NULL, body TEXT NOT NULL) STRICT;
   CREATE TABLE view_state (
     project TEXT NOT NULL,
     key TEXT NOT NULL,
     value TEXT NOT NULL,
     PRIMARY KEY (project, key)
   ) STRICT;`,
];

export const insertEvent = 'INSERT INTO events (session_id, seq, at, type, body) VALUES (?, ?, ?, ?, ?)';

const smallestPage = 512;

/** The search index, which is derived from the ledger. */
export const indexFile = (home: string): string => path.join(home, 'search.db');
export const ledgerFile = (home: string): string => path.join(home, 'ledger.db');

export const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
const formatOf = (database: Database.Database) => database.pragma('user_version', { simple: true }) as number;

/** Opens the ledger's file, creating or migrating it. */
export function openDatabase(home: string): Database.Database {
  const file = ledgerFile(home);
  let database: Database.Database | undefined;
  try {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    // Closing a connection that can write would copy the write-ahead log into a damaged file, and delete it.
    const hasLog = sizeOf(`${file}-wal`) > 0;
    if (isTruncated(file) || (hasLog && !passes(file, (reader) => reader.prepare('SELECT 1 FROM sqlite_schema')))) {
      throw noteDamage(file);
    }
    database = new ExplainedDatabase(file);
    // Lets a deleted session's space go back to the disk. It can be set only before the first table is made.
    if (database.pragma('page_count', { simple: true }) === 0) database.pragma('auto_vacuum = INCREMENTAL');
    migrate(database, file);
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = NORMAL');
    database.pragma('journal_size_limit = 16777216');
    database.pragma('foreign_keys = ON');
    addCaches(database);
    return database;
  } catch (error) {
    database?.close();
    throw explainFault(file, error);
  }
}

/** SQLite would take a file shorter than a page for a new one, write over it, and delete its write-ahead log. */
function isTruncated(file: string): boolean {
  // The log is measured first, since a process that is creating the ledger makes the log last.
  const [log, size] = [sizeOf(`${file}-wal`), sizeOf(file)];
  return size < smallestPage && size + log > 0;
}

/** Runs a check on a connection that cannot change the file. */
function passes(file: string, check: (reader: Database.Database) => unknown): boolean {
  const reader = new Database(file, { readonly: true });
  try {
    return Boolean(check(reader));
  } catch (error) {
    if (isDamage(error) || error instanceof SyntaxError) return false;
    throw error;
  } finally {
    reader.close();
  }
}

/** Reads all of the file, which takes seconds for a large one. */
export function isSound(file: string): boolean {
  if (isTruncated(file)) return false;
  if (sizeOf(file) === 0) return true;
  return passes(file, (reader) => {
    expectKnownFormat(file, formatOf(reader));
    if (reader.pragma('integrity_check(1)', { simple: true }) !== 'ok') return false;
    const texts = reader.prepare<[], string>(
      `SELECT body FROM events UNION ALL SELECT summary FROM sessions
       UNION ALL SELECT body FROM tasks UNION ALL SELECT value FROM view_state`,
    );
    for (const text of texts.pluck().iterate()) JSON.parse(text);
    return true;
  });
}

/** The bytes of a ledger with nothing in it. Auto-vacuum moves every table on by a page. */
export function emptyLedger(autoVacuum: 'INCREMENTAL' | 'NONE'): Buffer {
  const database = new Database(':memory:');
  database.pragma(`auto_vacuum = ${autoVacuum}`);
  migrate(database, database.name);
  const bytes = database.serialize();
  database.close();
  return bytes;
}

export function expectKnownFormat(file: string, format: number): void {
  if (format <= migrations.length) return;
  throw new Problem(
    'storage.newer',
    `${file} was written by a newer Sightline (format ${format}; this one reads up to ${migrations.length}). ` +
      'Update Sightline, or set SIGHTLINE_HOME to another folder.',
  );
}

function migrate(database: Database.Database, file: string): void {
  expectKnownFormat(file, formatOf(database));
  if (formatOf(database) === migrations.length) return;
  // Read again under the write lock, since another process may be migrating too.
  database
    .transaction(() => {
      for (const migration of migrations.slice(formatOf(database))) database.exec(migration);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}

/** Every step stores these, so indexing them by type would slow each one and speed up nothing. */
export const frequentTypes = ['model.replied', 'tool.called', 'tool.started', 'tool.finished', 'terminal.opened'];

/** SQLite uses a partial index only for a query that repeats its condition. */
export const isRare = `type NOT IN (${frequentTypes.map((type) => `'${type}'`).join(', ')})`;

function addCaches(database: Database.Database): void {
  database.exec(
    `CREATE INDEX IF NOT EXISTS rare_events ON events (session_id, type, seq) WHERE ${isRare};
     CREATE TABLE IF NOT EXISTS folds (
       session_id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
       version INTEGER NOT NULL,
       state TEXT NOT NULL
     ) STRICT;`,
  );
}
