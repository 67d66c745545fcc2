import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';

/**
 * Takes a lock that holds across processes, and returns its release, or undefined when someone else has it.
 * It is SQLite's lock on an empty file, so the system frees it however its holder dies.
 */
export function tryLock(home: string, name: string): (() => void) | undefined {
  const folder = path.join(home, 'locks');
  fs.mkdirSync(folder, { recursive: true });
  const lock = new Database(path.join(folder, name), { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => lock.close();
  } catch (error) {
    lock.close();
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}
