// Carries what can still be read of a damaged ledger over to a new one.
import fs from 'node:fs';
import Database from 'better-sqlite3';
import type { EventOf, SessionEvent } from '../protocol/events/events.ts';
import { parseObject } from '../protocol/text/parse-object.ts';
import { emptySessionState, foldSessionState, type SessionState, summaryOf } from '../protocol/views/session-state.ts';
import { emptyLedger, insertEvent } from './database.ts';
import { isDamage } from './faults.ts';
import { deletionsKey } from './removal.ts';

export interface Salvaged {
  sessions: number;
  /** How many of them are known to have lost their end. */
  cut: number;
}

type Row = Record<string, string | number> & { position: number };

interface Rescue {
  project: string;
  state: SessionState;
  /** A reply and its calls were stored together, so they count only once something is seen to follow them. */
  waiting: SessionEvent[];
  cut: boolean;
}

const pageSize = 4096;
/** The header's count of pages, and of free ones. With none, SQLite goes by the size of the file. */
const counts = [28, 40] as const;
const cutNotice = 'What followed here was lost when the stored sessions were damaged.';

/** Also returns false when the file is too damaged for the check to run. */
function holds(file: string, check: (database: Database.Database) => unknown): boolean {
  const database = new Database(file);
  try {
    return Boolean(check(database));
  } catch (error) {
    if (error instanceof Database.SqliteError && (isDamage(error) || error.code === 'SQLITE_ERROR')) return false;
    throw error;
  } finally {
    database.close();
  }
}

const canBeOpened = (file: string) => holds(file, (database) => database.prepare('SELECT * FROM events'));

function firstEvent(database: Database.Database): Row | undefined {
  const [row] = readableRows(database, 'events');
  return row;
}

/** The first page holds the header and schema, and differs by auto-vacuum mode. The right one makes events readable. */
function replaceFirstPage(file: string): void {
  for (const autoVacuum of ['NONE', 'INCREMENTAL'] as const) {
    const page = emptyLedger(autoVacuum).subarray(0, pageSize);
    fs.writeFileSync(file, page.fill(0, ...counts), { flag: 'r+' });
    if (holds(file, firstEvent)) return;
  }
}

/** Yields rows in stored order, and skips damage in strides that grow with each failure. */
function* readableRows(database: Database.Database, table: string): Generator<Row> {
  const from = database.prepare<[number], Row>(`SELECT rowid AS position, * FROM ${table} WHERE rowid >= ?`);
  for (let next = 0, misses = 0; Number.isSafeInteger(next); next += Math.floor(1.01 ** misses++)) {
    try {
      for (const row of from.iterate(next)) {
        // A damaged tree can lead back to rows that were already read.
        if (row.position < next) continue;
        [next, misses] = [row.position + 1, 0];
        yield row;
      }
      return;
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
  }
}

/** Undefined for an event that damage has left as JSON of another shape. */
function folded({ project, state }: Rescue, event: SessionEvent): SessionState | undefined {
  try {
    const next = foldSessionState(state, event);
    summaryOf(event.sessionId, project, next);
    return next;
  } catch {
    return undefined;
  }
}

/** A session is kept from its first event up to the first that cannot be read. Its row is made anew from them. */
function copySessions(damaged: Database.Database, fresh: Database.Database): Salvaged {
  const rescues = new Map<string, Rescue>();
  const insert = fresh.prepare(insertEvent);
  const keep = (rescue: Rescue, event: SessionEvent) => {
    const { sessionId, seq, at, type, ...body } = event;
    const state = seq === rescue.state.seq + 1 && folded(rescue, event);
    if (state) insert.run(sessionId, seq, at, type, JSON.stringify(body));
    Object.assign(rescue, state ? { state } : { cut: true });
  };
  const deleted = fresh
    .prepare("SELECT ids.value FROM view_state, json_each(view_state.value, '$.ids') AS ids WHERE project = ?")
    .pluck()
    .all(deletionsKey);
  const begins = ({ seq, sessionId, project, parent }: EventOf<'session.created'>) =>
    seq === 1 &&
    typeof project === 'string' &&
    !deleted.includes(sessionId) &&
    (!parent || rescues.has(parent.sessionId));

  for (const { session_id: sessionId, seq, at, type, body } of readableRows(damaged, 'events')) {
    const fields = Number.isSafeInteger(at) && typeof type === 'string' ? parseObject(String(body)) : undefined;
    const event = fields && ({ ...fields, sessionId, seq, at, type } as SessionEvent);
    if (event?.type === 'session.created' && begins(event)) {
      rescues.set(event.sessionId, { project: event.project, state: emptySessionState, waiting: [], cut: false });
    }
    const rescue = rescues.get(String(sessionId));
    if (!rescue) continue;
    if (!event || seq !== rescue.state.seq + rescue.waiting.length + 1) rescue.cut = true;
    else if (type === 'model.replied' || type === 'tool.called') rescue.waiting.push(event);
    else for (const each of [...rescue.waiting.splice(0), event]) keep(rescue, each);
  }
  for (const { id, updated_at: updatedAt } of readableRows(damaged, 'sessions')) {
    const rescue = rescues.get(String(id));
    if (rescue && Number(updatedAt) > rescue.state.updatedAt) rescue.cut = true;
  }

  const list = fresh.prepare('INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?)');
  for (const [sessionId, rescue] of rescues) {
    const { seq, updatedAt: at } = rescue.state;
    if (rescue.cut) keep(rescue, { type: 'notice', level: 'warning', text: cutNotice, sessionId, seq: seq + 1, at });
    const summary = summaryOf(sessionId, rescue.project, rescue.state);
    list.run(sessionId, summary.project, summary.parentId ?? null, summary.status, at, JSON.stringify(summary));
  }
  const roots = [...rescues.values()].filter(({ state }) => !state.parent);
  return { sessions: roots.length, cut: roots.filter(({ cut }) => cut).length };
}

/** The other tables, and what a row of each must hold to be of use. */
const otherTables = {
  projects: ['?, ?', 'true'],
  tasks: ['?, ?, ?', 'json_valid(body)'],
  view_state: ['?, ?, ?', 'json_valid(value)'],
};

/** `copy` is a copy of the damaged file, and is changed. `fresh` is an empty ledger. */
export function salvage(copy: string, fresh: Database.Database): Salvaged {
  if (!canBeOpened(copy)) replaceFirstPage(copy);
  if (!canBeOpened(copy)) return { sessions: 0, cut: 0 };
  const damaged = new Database(copy);
  fresh.pragma('foreign_keys = OFF');
  try {
    return fresh.transaction(() => {
      for (const [table, [columns, sound]] of Object.entries(otherTables)) {
        const insert = fresh.prepare(`INSERT OR IGNORE INTO ${table} VALUES (${columns})`);
        for (const { position: _, ...row } of readableRows(damaged, table)) insert.run(Object.values(row));
        fresh.exec(`DELETE FROM ${table} WHERE NOT ${sound}`);
      }
      return copySessions(damaged, fresh);
    })();
  } finally {
    damaged.close();
  }
}
