import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { Problem } from '../protocol/problem.ts';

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

/** Opens the ledger's file, creating or migrating it. */
export function openDatabase(home: string): Database.Database {
  const file = path.join(home, 'ledger.db');
  let database: Database.Database | undefined;
  try {
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    database = new Database(file);
    // Lets a deleted session's space go back to the disk. It can be set only before the first table is made.
    if (database.pragma('page_count', { simple: true }) === 0) database.pragma('auto_vacuum = INCREMENTAL');
    migrate(database, file);
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = NORMAL');
    database.pragma('journal_size_limit = 16777216');
    database.pragma('foreign_keys = ON');
    return database;
  } catch (error) {
    database?.close();
    if (error instanceof Problem) throw error;
    throw new Problem(
      'storage.unavailable',
      `${file} cannot be opened: ${(error as Error).message}. Move it aside, or set SIGHTLINE_HOME to another folder.`,
    );
  }
}

function migrate(database: Database.Database, file: string): void {
  const format = () => database.pragma('user_version', { simple: true }) as number;
  if (format() > migrations.length) {
    throw new Problem(
      'storage.newer',
      `${file} was written by a newer Sightline (format ${format()}; this one reads up to ${migrations.length}). ` +
        'Update Sightline, or set SIGHTLINE_HOME to another folder.',
    );
  }
  if (format() === migrations.length) return;
  // Read again under the write lock, since another process may be migrating too.
  database
    .transaction(() => {
      for (const migration of migrations.slice(format())) database.exec(migration);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}
