// SQLite's failures, as the user is told of them.
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { Problem } from '../protocol/problem.ts';

/** Damage that is met while the ledger is in use is noted in this file, for the next start to deal with. */
export const damageNote = (file: string): string => `${file}.damaged`;

/** A short read means that the file ends within a page. Only JSON is ever stored where a query parses it. */
export const isDamage = (error: unknown): boolean =>
  error instanceof Database.SqliteError &&
  (/^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT_READ)/.test(error.code) || error.message === 'malformed JSON');

export function noteDamage(file: string): Problem {
  try {
    fs.writeFileSync(damageNote(file), '');
  } catch {
    // The damage will be met again, and noted once the folder can be written.
  }
  return new Problem(
    'storage.damaged',
    `${file} is damaged. Close Sightline and start it again: the file is then set aside, ` +
      'and the sessions that can still be read are carried over.',
  );
}

const elsewhere = 'or set SIGHTLINE_HOME to another folder.';
const faults: [codes: RegExp, code: string, says: string][] = [
  [
    /^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)/,
    'disk.full',
    'cannot be written, because its disk is full. Make room, and try again.',
  ],
  [/^SQLITE_(BUSY|LOCKED)/, 'storage.locked', 'is locked by another program. Close that, and try again.'],
  [
    /^(SQLITE_(READONLY|CANTOPEN|PERM)|EACCES|EPERM|EROFS|EEXIST|ENOTDIR)/,
    'storage.unavailable',
    `cannot be opened for writing. Check its permissions and its folder's, ${elsewhere}`,
  ],
  [/^SQLITE_IOERR/, 'storage.unavailable', `cannot be read or written. Check its disk and your quota, ${elsewhere}`],
];

/** The Problem that an error from using `file` stands for. A bug comes back as it is. */
export function explainFault(file: string, error: unknown): unknown {
  if (isDamage(error)) return noteDamage(file);
  const fault = faults.find(([codes]) => codes.test((error as NodeJS.ErrnoException).code ?? ''));
  return fault ? new Problem(fault[1], `${file} ${fault[2]}`) : error;
}

/** SQLite cannot see damage within a stored text. */
export function parseStored<Value>({ name }: Database.Database, json: string): Value {
  try {
    return JSON.parse(json);
  } catch {
    throw noteDamage(name);
  }
}

function* explainingRows(file: string, rows: Iterable<unknown>): Generator<unknown> {
  try {
    yield* rows;
  } catch (error) {
    throw explainFault(file, error);
  }
}

/** A connection whose statements throw Problems. Any read may be the first to meet a damaged page. */
export class ExplainedDatabase extends Database {
  override prepare<Values extends unknown[] | object = unknown[], Row = unknown>(source: string) {
    const file = this.name;
    const explaining = <Result>(work: () => Result): Result => {
      try {
        return work();
      } catch (error) {
        throw explainFault(file, error);
      }
    };
    const statement = explaining(() => super.prepare(source));
    const { run, get, all, iterate } = statement;
    return Object.assign(statement, {
      run: (...values: unknown[]) => explaining(() => run.apply(statement, values)),
      get: (...values: unknown[]) => explaining(() => get.apply(statement, values)),
      all: (...values: unknown[]) => explaining(() => all.apply(statement, values)),
      iterate: (...values: unknown[]) => explainingRows(file, iterate.apply(statement, values)),
    }) as unknown as Database.Statement<Values, Row>;
  }
}
