// search.db holds nothing that the ledger lacks, so whatever is wrong with it is mended by starting again.
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { indexFile, ledgerFile } from '../../ledger/database.ts';
import { Problem } from '../../protocol/problem.ts';

/** Raise it when the tables or the passages change. */
const format = 2;

/** `trigrams` knows only which passages hold each run of three characters, which keeps it small. */
const tables = `
  CREATE TABLE sessions (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, through INTEGER NOT NULL) STRICT;
  CREATE TABLE rewinds (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    "to" INTEGER NOT NULL,
    live INTEGER NOT NULL,
    PRIMARY KEY (session, seq)
  ) STRICT;
  CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL
  ) STRICT;
  CREATE INDEX passages_by_session ON passages (session, seq);
  CREATE TABLE texts (id INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, text TEXT NOT NULL) STRICT;
  CREATE VIRTUAL TABLE trigrams USING fts5 (text, tokenize = trigram, detail = none, content = '', contentless_delete = 1);
  PRAGMA user_version = ${format};`;

export interface Files {
  index: Database.Database;
  ledger: Database.Database;
}

function prepare(index: Database.Database): void {
  index.pragma('secure_delete = ON');
  const found = () => index.pragma('user_version', { simple: true });
  if (found() === 0) {
    index.pragma('auto_vacuum = FULL');
    // Read again under the write lock, since another process may be making it too.
    index.transaction(() => found() === 0 && index.exec(tables)).immediate();
  }
  if (found() !== format) throw new Database.SqliteError('it has another format', 'SQLITE_NOTADB');
}

function open<Result>(home: string, work: (files: Files) => Result): Result {
  const ledger = new Database(ledgerFile(home), { readonly: true });
  let index: Database.Database | undefined;
  try {
    index = new Database(indexFile(home));
    prepare(index);
    return work({ index, ledger });
  } finally {
    index?.close();
    ledger.close();
  }
}

const isDamage = (error: unknown) =>
  error instanceof Database.SqliteError && /^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(error.code);

/** Both files are open only during `work`, so the index may be deleted at any time. A damaged one is replaced. */
export function withFiles<Result>(home: string, work: (files: Files) => Result, mayReplace = true): Result {
  const file = indexFile(home);
  try {
    return open(home, work);
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
    if (!mayReplace || !isDamage(error)) {
      throw new Problem(
        'search.unavailable',
        `The search index ${file} cannot be used: ${error.message}. Check that its disk has room and can be written.`,
      );
    }
    for (const suffix of ['', '-journal']) fs.rmSync(file + suffix, { force: true });
    return withFiles(home, work, false);
  }
}
