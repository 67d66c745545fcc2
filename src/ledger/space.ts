// Measures each session's rows and finds its blobs. It reads every event, so it is for a worker.
import type { SessionSummary } from '../protocol/views/session-state.ts';
import { blobMark } from './blobs.ts';
import { openDatabase } from './database.ts';
import { parseStored } from './faults.ts';

interface Footprint {
  bytes: number;
  /** The stored files that its events and its draft name. */
  blobs: Set<string>;
}

interface LedgerSpace {
  sessions: SessionSummary[];
  taskIds: Set<string>;
  /** By session id, deleted or not. View state is counted under the last part of its key. */
  footprints: Map<string, Footprint>;
}

/** No read lasts long, since the log cannot be emptied during one. */
const rowsAtOnce = 2000;
/** What a row takes beside its body: the other columns and its entry in the index. */
const rowBytes = 80;
const blobNames = new RegExp(`(?<=${blobMark})[0-9a-f]{64}`, 'g');

export function measureLedger(home: string): LedgerSpace {
  const database = openDatabase(home);
  const footprints = new Map<string, Footprint>();
  const add = (owner: string, bytes: number, json: string | null) => {
    const footprint = footprints.get(owner) ?? { bytes: 0, blobs: new Set() };
    footprints.set(owner, footprint);
    footprint.bytes += bytes;
    for (const blob of json?.match(blobNames) ?? []) footprint.blobs.add(blob);
  };
  try {
    const column = (sql: string) => database.prepare<[], string>(sql).pluck().all();
    // Sessions are read before events, so that every event up to a session's `updatedAt` is seen.
    const sessions = column('SELECT summary FROM sessions').map((json) => parseStored<SessionSummary>(database, json));
    // Drafts are read before events too, since a sent file leaves its draft only once an event names it.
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
    return { sessions, taskIds: new Set(column('SELECT id FROM tasks')), footprints };
  } finally {
    database.close();
  }
}
