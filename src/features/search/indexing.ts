// Brings the index up to date from the ledger, in short slices of time.

import type { EventOf, SessionEvent } from '../../protocol/events/events.ts';
import { liveBranch } from '../../protocol/views/branch.ts';
import type { Files } from './index-file.ts';
import { passageOf } from './passages.ts';

/** A search that arrives meanwhile waits about this long. */
const sliceMs = 150;
const pageSize = 100;

interface Extent {
  id: string;
  project: string;
  last: number;
}

/** What to index before the rest. */
export interface Focus {
  project?: string;
  /** Progress is then that of this project alone. */
  projectAlone?: boolean;
  /** Progress is then that of this session alone. */
  sessionId?: string;
}

const extentsOf = ({ ledger }: Files, { project, sessionId }: Focus) =>
  ledger
    .prepare<unknown[], Extent>(
      `SELECT id, project, (SELECT coalesce(max(seq), 0) FROM events WHERE session_id = sessions.id) AS last FROM sessions
       ORDER BY id IS ? DESC, project IS ? DESC, updated_at DESC`,
    )
    .all(sessionId, project);

const indexedThrough = ({ index }: Files) =>
  new Map(index.prepare<[], [string, number]>('SELECT id, through FROM sessions').raw().all());

/** Also drops a session that has shrunk, as happens when the ledger is restored from a copy. */
function dropDeleted(files: Files, extents: Extent[]): void {
  const { index } = files;
  const lasts = new Map(extents.map(({ id, last }) => [id, last]));
  const gone = [...indexedThrough(files)].filter(([id, through]) => through > (lasts.get(id) ?? -1));
  for (const [id] of gone) {
    const passages = 'SELECT passages.id FROM passages JOIN sessions ON key = session WHERE sessions.id = ?';
    index.prepare(`DELETE FROM trigrams WHERE rowid IN (${passages})`).run(id);
    index.prepare('DELETE FROM sessions WHERE id = ?').run(id);
  }
  // Until its parts are merged, FTS5 only marks rows as deleted.
  if (gone.length > 0) index.exec("INSERT INTO trigrams (trigrams) VALUES ('optimize')");
}

/** A rewind can be undone, so its passages stay, and the rewinds that still count say which to leave out. */
function addRewind({ index }: Files, session: number, { seq, to }: EventOf<'session.rewound'>): void {
  index.prepare('INSERT INTO rewinds VALUES (?, ?, ?, 1)').run(session, seq, to);
  const rewinds = index
    .prepare<[number], SessionEvent>(
      `SELECT 'session.rewound' AS type, seq, "to" FROM rewinds WHERE session = ? ORDER BY seq`,
    )
    .all(session);
  index
    .prepare('UPDATE rewinds SET live = seq IN (SELECT value FROM json_each(?)) WHERE session = ?')
    .run(JSON.stringify(liveBranch(rewinds).map((rewind) => rewind.seq)), session);
}

function pageWriter(files: Files) {
  const { index, ledger } = files;
  const read = ledger.prepare<unknown[], { seq: number; at: number; type: string; body: string }>(
    'SELECT seq, at, type, body FROM events WHERE session_id = ? AND seq > ? AND seq <= ? ORDER BY seq',
  );
  const keyOf = index.prepare<[string], number>('SELECT key FROM sessions WHERE id = ?').pluck();
  const advance = index.prepare(
    'INSERT INTO sessions (id, through) VALUES (?, ?) ON CONFLICT DO UPDATE SET through = excluded.through',
  );
  const addPassage = index.prepare('INSERT INTO passages (session, seq, at, kind) VALUES (?, ?, ?, ?)');
  const addText = index.prepare('INSERT INTO texts VALUES (?, ?)');
  const addTrigrams = index.prepare('INSERT INTO trigrams (rowid, text) VALUES (?, ?)');
  return (sessionId: string, after: number, through: number) => {
    advance.run(sessionId, through);
    const session = keyOf.get(sessionId) as number;
    for (const { body, ...row } of read.all(sessionId, after, through)) {
      const event: SessionEvent = { ...row, ...JSON.parse(body) };
      if (event.type === 'session.rewound') addRewind(files, session, event);
      const passage = passageOf(event);
      if (!passage) continue;
      const id = BigInt(addPassage.run(session, event.seq, event.at, passage.kind).lastInsertRowid);
      addText.run(id, passage.text);
      addTrigrams.run(id, passage.text);
    }
  };
}

function indexSlice(files: Files, focus: Focus): number {
  const extents = extentsOf(files, focus);
  dropDeleted(files, extents);
  const reached = indexedThrough(files);
  const write = pageWriter(files);
  const deadline = performance.now() + sliceMs;
  let [done, total] = [0, 0];
  let inTime = true;
  for (const { id, project, last } of extents) {
    if ((focus.sessionId && id !== focus.sessionId) || (focus.projectAlone && project !== focus.project)) break;
    let through = reached.get(id) ?? 0;
    while (through < last && inTime) {
      const after = through;
      through = Math.min(last, after + pageSize);
      write(id, after, through);
      inTime = performance.now() < deadline;
    }
    done += through;
    total += last;
  }
  return total > 0 ? done / total : 1;
}

/** Returns the share of events that are now indexed. Deleted sessions always go, however long that takes. */
export const catchUp = (files: Files, focus: Focus): number =>
  files.index.transaction(() => indexSlice(files, focus)).immediate();

export const forgetDeleted = (files: Files): void =>
  files.index.transaction(() => dropDeleted(files, extentsOf(files, {}))).immediate();
