// The index's file. Several processes may write it, so each change is one transaction that looks before it writes.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { statsOf } from '../platform/paths.ts';
import { type Chunk, chunksVersion } from './chunks/chunks.ts';
import { deleteIndexFile, unusedMs } from './index-file.ts';
import { wordWeights } from './ranking/query.ts';

/** Raise the first number when the tables change, or what is hidden from them. */
const format = 2 * 1000 + chunksVersion;

/** A chunk's id is its version's id times this, plus its place in the file. */
export const chunksPerVersion = 4096;
/** The vectors of text that was edited away, or is on another branch, are spares. They are kept this long. */
const spareMs = 14 * 24 * 3_600_000;
const mostSpares = 50_000;
const mergedPages = 100;

/**
 * A version is one text at one path, whichever checkouts have it. A file without one cannot be indexed, such as a
 * binary file. A passage is a text to embed, known only by its hash, and its origin is a hash of its file's path.
 * Deleted words stay in the word index until all of it is merged. `residue` has a row while some are there that must go.
 */
const tables = `
  CREATE TABLE checkouts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    root TEXT NOT NULL UNIQUE,
    opened INTEGER NOT NULL,
    guards TEXT NOT NULL DEFAULT '',
    head TEXT,
    scanned INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE TABLE files (checkout INTEGER, path TEXT, stamp TEXT NOT NULL, version INTEGER, PRIMARY KEY (checkout, path))
    STRICT, WITHOUT ROWID;
  CREATE INDEX files_by_version ON files (version);
  CREATE TABLE versions (id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT NOT NULL UNIQUE) STRICT;
  CREATE TABLE chunks (
    id INTEGER PRIMARY KEY,
    passage INTEGER NOT NULL,
    line INTEGER NOT NULL,
    endLine INTEGER NOT NULL,
    name TEXT NOT NULL
  ) STRICT;
  CREATE INDEX chunks_by_passage ON chunks (passage);
  CREATE VIRTUAL TABLE words USING fts5 (path, name, body);
  CREATE TABLE residue (present INTEGER PRIMARY KEY) STRICT;
  CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    spareSince INTEGER
  ) STRICT;
  CREATE INDEX spares ON passages (origin) WHERE spareSince IS NOT NULL;
  CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    passage INTEGER NOT NULL UNIQUE REFERENCES passages ON DELETE CASCADE,
    scale REAL NOT NULL,
    bytes BLOB NOT NULL
  ) STRICT;
  CREATE TABLE model (id TEXT NOT NULL, dimensions INTEGER NOT NULL) STRICT;
  PRAGMA user_version = ${format};`;

export interface StoredChunk {
  passage: number;
  line: number;
  endLine: number;
  name: string;
}

export interface CheckoutRecord {
  /** The marks of the guards that all its files have passed, parted by spaces. */
  guards: string;
  /** The commit that was checked out at the last scan. */
  head: string | null;
  /** It is 0 until the first scan, and again when another checkout has erased this one's files. */
  scanned: number;
}

export interface FileChange {
  path: string;
  /** Absent when the file is to leave the index. */
  stamp?: string;
  hash?: string;
  /** Not needed if the store has a version with that hash. */
  chunks?: Chunk[];
  /** Erases the vectors of what the file held before, which are otherwise kept as spares. */
  erase?: boolean;
}

export const shortHash = (text: string): string => hash('sha256', text, 'base64url').slice(0, 22);

export const isDamage = (error: unknown): boolean =>
  error instanceof Database.SqliteError && /^SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT)/.test(error.code);

export const isStoreFault = (error: unknown): error is Error => error instanceof Database.SqliteError;

function open(file: string): Database.Database {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.closeSync(fs.openSync(file, 'a', 0o600));
  const database = new Database(file, { timeout: 30_000 });
  try {
    const found = () => database.pragma('user_version', { simple: true });
    database.exec('PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY');
    if (found() === 0) {
      database.pragma('auto_vacuum = FULL');
      // Read again under the write lock, since another process may be making it too.
      database.transaction(() => found() === 0 && database.exec(tables)).immediate();
    }
    if (found() !== format) throw new Database.SqliteError('it has another format', 'SQLITE_NOTADB');
    database.pragma('journal_mode = WAL');
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export class Store {
  readonly #database: Database.Database;
  readonly #inode: number | undefined;
  readonly #statements = new Map<string, Database.Statement>();
  #fileChanges = 0;
  #hasLog = true;

  /** A file that is damaged, or of another format, is replaced. */
  constructor(readonly file: string) {
    try {
      this.#database = open(file);
    } catch (error) {
      if (!isDamage(error)) throw error;
      deleteIndexFile(file);
      this.#database = open(file);
    }
    this.#inode = statsOf(file)?.ino;
  }

  /** False once the file has been deleted or replaced. */
  get isCurrent(): boolean {
    return this.#database.open && statsOf(this.file)?.ino === this.#inode;
  }

  /** Changes whenever the files of any checkout may have. */
  get revision(): string {
    return `${this.#fileChanges} ${this.#value('PRAGMA data_version')}`;
  }

  close({ damaged = false } = {}): void {
    const isOurs = this.isCurrent;
    this.#database.close();
    if (damaged && isOurs) deleteIndexFile(this.file);
  }

  openCheckout(root: string): number {
    const upsert = 'ON CONFLICT (root) DO UPDATE SET opened = excluded.opened RETURNING id';
    return this.#value(`INSERT INTO checkouts (root, opened) VALUES (?, ?) ${upsert}`, root, Date.now()) as number;
  }

  checkout(id: number): CheckoutRecord | undefined {
    return this.#rows<CheckoutRecord>('SELECT guards, head, scanned FROM checkouts WHERE id = ?', id)[0];
  }

  noteScan(checkout: number, head: string | null): void {
    this.#run('UPDATE checkouts SET scanned = 1, head = ? WHERE id = ?', head, checkout);
  }

  /**
   * Records that all of a checkout's files have passed these guards. If one is new to the whole index, the other
   * checkouts and the spares may hold what it guards, so they are erased.
   */
  noteGuards(checkout: number, marks: string[]): void {
    this.#write(() => {
      const all = this.#rows<{ id: number; guards: string }>('SELECT id, guards FROM checkouts');
      const known = new Set(all.flatMap(({ guards }) => guards.split(' ')));
      const own = this.checkout(checkout)?.guards.split(' ');
      if (marks.some((mark) => !own?.includes(mark))) this.#noteResidue();
      if (marks.some((mark) => !known.has(mark))) {
        for (const { id } of all) if (id !== checkout) this.#empty(id);
        this.#run('DELETE FROM passages WHERE spareSince IS NOT NULL');
      }
      this.#run('UPDATE checkouts SET guards = ? WHERE id = ?', marks.join(' '), checkout);
    });
  }

  stamps(checkout: number): Map<string, string> {
    const rows = this.#statement('SELECT path, stamp FROM files WHERE checkout = ?').raw().all(checkout);
    return new Map(rows as [string, string][]);
  }

  hasFile(checkout: number, name: string): boolean {
    return Boolean(this.#value('SELECT 1 FROM files WHERE checkout = ? AND path = ?', checkout, name));
  }

  /** Each indexed file's version and path. */
  versions(checkout: number): [number, string][] {
    const sql = 'SELECT version, path FROM files WHERE checkout = ? AND version IS NOT NULL';
    return this.#statement(sql).raw().all(checkout) as [number, string][];
  }

  versionOf(contentHash: string): number | undefined {
    return this.#value('SELECT id FROM versions WHERE hash = ?', contentHash) as number | undefined;
  }

  chunks(version: number): StoredChunk[] {
    return this.#rows('SELECT passage, line, endLine, name FROM chunks WHERE id BETWEEN ? AND ?', ...idsOf(version));
  }

  /** Returns the paths that came without chunks, but whose version has gone since it was looked up. */
  change(checkout: number, changes: FileChange[]): string[] {
    return this.#write(() => {
      const missed: string[] = [];
      for (const { path: name, stamp, hash: contentHash, chunks, erase } of changes) {
        const old = this.#value('SELECT version FROM files WHERE checkout = ? AND path = ?', checkout, name);
        let version = contentHash ? this.versionOf(contentHash) : null;
        if (contentHash && chunks) version ??= this.#addVersion(name, contentHash, chunks);
        if (version === undefined) missed.push(name);
        if (version === undefined || !stamp)
          this.#run('DELETE FROM files WHERE checkout = ? AND path = ?', checkout, name);
        else this.#run('REPLACE INTO files VALUES (?, ?, ?, ?)', checkout, name, stamp, version);
        if (typeof old === 'number') this.#release(old);
        if (erase) this.#run('DELETE FROM passages WHERE origin = ? AND spareSince IS NOT NULL', shortHash(name));
        if (old && !version) this.#noteResidue();
      }
      return missed;
    });
  }

  /** Drops the checkouts that are gone, `leaving` or long unused, and the spares that are too old or too many. */
  tidy(leaving?: string): void {
    const all = this.#rows<{ id: number; root: string; opened: number }>('SELECT id, root, opened FROM checkouts');
    for (const { id, root, opened } of all) {
      if (root !== leaving && fs.existsSync(root) && opened > Date.now() - unusedMs) continue;
      this.#write(() => {
        const names = [...this.stamps(id).keys()];
        const erasures = names.map((name) => ({ path: name, erase: !this.#isElsewhere(id, name) }));
        this.change(id, erasures);
        this.#run('DELETE FROM checkouts WHERE id = ?', id);
      });
    }
    const spares = 'SELECT id FROM passages INDEXED BY spares WHERE spareSince IS NOT NULL';
    this.#run(`DELETE FROM passages WHERE id IN (${spares} AND spareSince < ?)`, Date.now() - spareMs);
    this.#run(`DELETE FROM passages WHERE id IN (${spares} ORDER BY spareSince DESC LIMIT -1 OFFSET ${mostSpares})`);
  }

  /**
   * Overwrites what erased files have left behind, for about `ms`, and returns true once nothing is left. FTS5's own secure
   * deletion would do this at once, but takes half a minute for the thousand files of a change of branch.
   */
  scrub(ms: number): boolean {
    const end = performance.now() + ms;
    const merge = () => {
      const changes = () => this.#value('SELECT total_changes()') as number;
      const before = changes();
      this.#run(`INSERT INTO words (words, rank) VALUES ('merge', -${mergedPages})`);
      if (changes() - before < 2) this.#run('DELETE FROM residue');
      this.#hasLog = true;
    };
    // A small index takes two steps, one that merges and one that finds nothing left.
    for (let steps = 0; this.#value('SELECT 1 FROM residue'); steps++) {
      if (steps >= 2 && performance.now() > end) return false;
      this.#database.transaction(merge).immediate();
    }
    // The log, and the file's pages that it replaces, hold what was deleted too.
    if (this.#hasLog) this.#hasLog = this.#value('PRAGMA wal_checkpoint(TRUNCATE)') !== 0;
    return true;
  }

  /** How many chunks of any checkout have a word, counted up to `most`. */
  countOf(word: string, most: number): number {
    return this.#value(
      'SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)',
      `"${word}"`,
      most,
    ) as number;
  }

  /** The ids and scores of the best chunks among these versions. With `needed`, only those that match it too count. */
  match(expression: string, versions: number[], limit: number, needed?: string): { id: number; score: number }[] {
    return this.#rows(
      `SELECT rowid AS id, -bm25(words, ${wordWeights.path}, ${wordWeights.name}, ${wordWeights.body}) AS score
       FROM words WHERE words MATCH @expression
       ${needed ? 'AND +rowid IN (SELECT rowid FROM words WHERE words MATCH @needed)' : ''}
       AND rowid / ${chunksPerVersion} IN (SELECT value FROM json_each(@versions))
       ORDER BY score DESC LIMIT @limit`,
      { expression, needed, versions: JSON.stringify(versions), limit },
    );
  }

  /** The model that made the vectors. */
  model(): { id: string; dimensions: number } | undefined {
    return this.#rows<{ id: string; dimensions: number }>('SELECT id, dimensions FROM model')[0];
  }

  /** Vectors of any other model are deleted. A passage that has gone since it was embedded gets none. */
  addVectors(
    { id, dimensions }: { id: string; dimensions: number },
    vectors: { passage: number; scale: number; bytes: Uint8Array }[],
  ): void {
    const add = () => {
      const before = this.model();
      if (before?.id !== id || before.dimensions !== dimensions) {
        this.#database.exec('DELETE FROM vectors; DELETE FROM model');
        this.#run('INSERT INTO model VALUES (?, ?)', id, dimensions);
      }
      const sql = 'INSERT OR IGNORE INTO vectors (passage, scale, bytes) SELECT id, ?, ? FROM passages WHERE id = ?';
      for (const { passage, scale, bytes } of vectors) this.#run(sql, scale, bytes, passage);
    };
    this.#database.transaction(add).immediate();
  }

  vectorsAfter(id: number) {
    const rows = this.#statement('SELECT id, passage, scale, bytes FROM vectors WHERE id > ?').raw().iterate(id);
    return rows as Iterable<[id: number, passage: number, scale: number, bytes: Uint8Array]>;
  }

  #addVersion(name: string, contentHash: string, chunks: Chunk[]): number {
    const version = this.#value('INSERT INTO versions (hash) VALUES (?) RETURNING id', contentHash) as number;
    const origin = shortHash(name);
    for (const [place, chunk] of chunks.slice(0, chunksPerVersion).entries()) {
      const { line, endLine, words } = chunk;
      const id = version * chunksPerVersion + place;
      const passage = this.#value(
        'INSERT INTO passages (hash, origin) VALUES (?, ?) ON CONFLICT DO UPDATE SET spareSince = NULL RETURNING id',
        shortHash(chunk.passage),
        origin,
      );
      this.#run('INSERT INTO chunks VALUES (?, ?, ?, ?, ?)', id, passage, line, endLine, chunk.name);
      const sql = 'INSERT INTO words (rowid, path, name, body) VALUES (?, ?, ?, ?)';
      this.#run(sql, BigInt(id), words.path, words.name, words.body);
    }
    return version;
  }

  /** Erases a version that no file has. Its passages that nothing else uses become spares. */
  #release(version: number): void {
    if (this.#value('SELECT 1 FROM files WHERE version = ?', version)) return;
    const chunks = this.chunks(version);
    this.#run('DELETE FROM words WHERE rowid BETWEEN ? AND ?', ...idsOf(version));
    this.#run('DELETE FROM chunks WHERE id BETWEEN ? AND ?', ...idsOf(version));
    this.#run('DELETE FROM versions WHERE id = ?', version);
    const unused = 'NOT EXISTS (SELECT 1 FROM chunks WHERE passage = passages.id)';
    for (const { passage } of chunks)
      this.#run(`UPDATE passages SET spareSince = ? WHERE id = ? AND ${unused}`, Date.now(), passage);
  }

  #empty(checkout: number): void {
    const versions = this.versions(checkout);
    this.#run('DELETE FROM files WHERE checkout = ?', checkout);
    for (const [version] of versions) this.#release(version);
    this.#run('UPDATE checkouts SET scanned = 0 WHERE id = ?', checkout);
  }

  #noteResidue(): void {
    this.#run('REPLACE INTO residue VALUES (1)');
  }

  #isElsewhere(checkout: number, name: string): boolean {
    const sql = 'SELECT 1 FROM files WHERE checkout IN (SELECT id FROM checkouts WHERE id != ?) AND path = ?';
    return Boolean(this.#value(sql, checkout, name));
  }

  #write<Result>(work: () => Result): Result {
    this.#fileChanges++;
    this.#hasLog = true;
    return this.#database.transaction(work).immediate();
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #run(sql: string, ...values: unknown[]): void {
    this.#statement(sql).run(...values);
  }

  #rows<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  #value(sql: string, ...values: unknown[]): unknown {
    return this.#statement(sql)
      .pluck()
      .get(...values);
  }
}

/** FTS5 narrows a range only by integers, and a JavaScript number is bound as a real. */
const idsOf = (version: number) => [BigInt(version * chunksPerVersion), BigInt((version + 1) * chunksPerVersion - 1)];
