// What each session has in the ledger. It reads every event, so it is for a worker.
import type { SessionSummary } from '../protocol/views/session-state.ts';
import { blobMark } from './blobs.ts';
import { openDatabase } from './database.ts';
import { parseStored } from './faults.ts';

export interface Holding {
  bytes: number;
  /** The stored files that its events and its draft name. */
  blobs: Set<string>;
}

export interface Survey {
  sessions: SessionSummary[];
  taskIds: Set<string>;
  /** By session, listed or not. What the window keeps for no session is under the end of its key. */
  holdings: Map<string, Holding>;
}

/** No read lasts long, since the log cannot be emptied during one. */
const rowsAtOnce = 2000;
/** What a row takes beside its body: the other columns and its entry in the index. */
const rowBytes = 80;
const blobNames = new RegExp(`(?<=${blobMark})[0-9a-f]{64}`, 'g');

export function surveyLedger(home: string): Survey {
  const database = openDatabase(home);
  const holdings = new Map<string, Holding>();
  const add = (owner: string, bytes: number, json: string | null) => {
    const holding = holdings.get(owner) ?? { bytes: 0, blobs: new Set() };
    holdings.set(owner, holding);
    holding.bytes += bytes;
    for (const blob of json?.match(blobNames) ?? []) holding.blobs.add(blob);
  };
  try {
    const column = (sql: string) => database.prepare<[], string>(sql).pluck().all();
    // Before the events, so that all of a session up to its `updatedAt` is seen.
    const sessions = column('SELECT summary FROM sessions').map((json) => parseStored<SessionSummary>(database, json));
    // Drafts before them too: a file that is sent meanwhile leaves its draft only once an event names it.
    const views = database.prepare<[], { key: string; value: string }>('SELECT key, value FROM view_state');
    for (const { key, value } of views.all()) add(key.slice(key.lastIndexOf(':') + 1), value.length, value);

    const page = database.prepare<[number], { owner: string; last: number; bytes: number; json: string | null }>(
      `SELECT session_id AS owner, max(id) AS last, sum(bytes) AS bytes, group_concat(json) AS json FROM (
         SELECT id, session_id, octet_length(body) + ${rowBytes} AS bytes, iif(instr(body, '${blobMark}'), body, NULL) AS json
         FROM events WHERE id > ? ORDER BY id LIMIT ${rowsAtOnce}
       ) GROUP BY session_id`,
    );
    for (let rows = page.all(0); rows.length > 0; rows = page.all(Math.max(...rows.map(({ last }) => last)))) {
      for (const { owner, bytes, json } of rows) add(owner, bytes, json);
    }
    return { sessions, taskIds: new Set(column('SELECT id FROM tasks')), holdings };
  } finally {
    database.close();
  }
}
