// Folds a session's events into the steps that each file has gone through.
import path from 'node:path';
import type { Session } from '../../agent/session/session.ts';
import {
  type Author,
  type FileChange,
  type Gaps,
  isGitScope,
  reviewEventTypes,
  type Scope,
} from '../../protocol/events/changes.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { isSecretPath } from '../../safety/secrets/secret-files.ts';
import { statFile } from '../../workspace/checkpoints/files.ts';
import { linesOf } from '../../workspace/checkpoints/merge.ts';
import { idOf } from '../../workspace/checkpoints/shadow-git.ts';
import type { CheckpointStore } from '../../workspace/checkpoints/store.ts';

export interface FileStep extends FileChange {
  /** In an `arrival`, a command moved in a file from somewhere that no checkpoint covers. */
  kind: 'change' | 'arrival' | 'revert' | 'redo' | 'commit';
  seq: number;
  at: number;
  head?: string;
  /** The events that a revert, a redo or a commit acts on. */
  of?: number[];
}

export interface Timeline {
  path: string;
  by: Author;
  callIds: string[];
  /** The `files.changed` events that it is made of. */
  of: number[];
  steps: FileStep[];
  /** The timelines of the file's old names, the latest first. */
  earlier?: Timeline[];
}

export interface History {
  timelines: Timeline[];
  /** For the id of each part that is kept, the event that marked it. */
  kept: Map<string, number>;
  gaps: Gaps;
  /** A commit takes changes out of review, but a rewind or the undoing of a call still reaches them. */
  hidesCommitted: boolean;
}

export const namesOf = (timeline: Timeline): Timeline[] => [timeline, ...(timeline.earlier ?? [])];

function matcher(scope: Scope, events: SessionEvent[]): (event: { seq: number; callId: string }) => boolean {
  if (scope.type === 'session' || isGitScope(scope)) return () => true;
  if (scope.type === 'call') return ({ callId }) => callId === scope.callId;
  if (scope.type === 'since') return ({ seq }) => seq > scope.seq;
  const starts = events.filter(({ type }) => type === 'turn.started').map(({ seq }) => seq);
  const start = starts.findLast((seq) => seq <= (scope.seq ?? seq)) ?? 0;
  const end = starts.find((seq) => seq > start) ?? Number.POSITIVE_INFINITY;
  return ({ seq }) => seq > start && seq < end;
}

/** Only a scope that begins at some event can tell. The whole session would say so for ever. */
function beginsInImport({ reader }: Session['log'], scope: Scope): boolean {
  const seq = scope.type === 'turn' || scope.type === 'since' ? scope.seq : undefined;
  return seq !== undefined && !reader.pages({ types: ['session.imported'], after: seq }).next().done;
}

/**
 * Rewound turns count too, since rewinding the conversation leaves their changes in the files. Of a git scope it gives
 * the session's share.
 */
export async function readHistory({ log, workdir }: Session, scope: Scope, paths?: string[]): Promise<History> {
  await workdir.checkpoints.settle();
  const events = await Array.fromAsync(workdir.ledger.scan(log.id, reviewEventTypes));
  const inScope = matcher(scope, events);
  const timelines = new Map<string, Timeline>();
  const kept = new Map<string, number>();
  const uncovered = new Set<string>();
  const arrivals = new Set<string>();
  const redos = new Set<number>();
  const failed: Gaps['failed'] = [];
  const hidesCommitted = scope.type === 'session' || scope.type === 'turn' || isGitScope(scope);

  for (const event of events) {
    const { seq, at } = event;
    if (event.type === 'files.changed' && inScope(event)) {
      const arrived = new Set(event.arrived);
      for (const name of event.uncovered ?? []) uncovered.add(name);
      for (const name of arrived) arrivals.add(name);
      for (const file of event.files) {
        const timeline = timelines.get(file.path) ?? { path: file.path, by: event.by, callIds: [], of: [], steps: [] };
        timelines.set(file.path, timeline);
        if (event.by === 'command') timeline.by = 'command';
        if (!timeline.callIds.includes(event.callId)) timeline.callIds.push(event.callId);
        timeline.of.push(seq);
        const kind = arrived.has(file.path) ? 'arrival' : 'change';
        timeline.steps.push({ ...file, kind, seq, at, head: event.head });
      }
    } else if (event.type === 'checkpoint.failed' && inScope(event)) {
      failed.push({ callId: event.callId, cause: event.cause });
    } else if (event.type === 'changes.kept') {
      for (const id of event.ids) kept.set(id, event.kept ? seq : 0);
    } else if (event.type === 'files.reverted') {
      if (event.undoes && !redos.has(event.undoes)) redos.add(seq);
      const kind = redos.has(seq) ? 'redo' : 'revert';
      for (const file of event.files)
        timelines.get(file.path)?.steps.push({ ...file, kind, seq, at, head: event.head });
    } else if (event.type === 'changes.committed' && hidesCommitted) {
      for (const file of event.files) {
        timelines.get(file.path)?.steps.push({ ...file, kind: 'commit', seq, at, head: event.commit });
      }
    }
  }
  const open = [...timelines.values()].filter(
    (one) => !isSecretPath(path.resolve(workdir.root, one.path), workdir.home),
  );
  const wanted = paths && new Set(paths);
  const sorted = (await joinRenames(workdir.checkpoints.store, open))
    .filter((timeline) => !wanted || namesOf(timeline).some((one) => wanted.has(one.path)))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const arrived: string[] = [];
  for (const name of arrivals) if (await statFile(path.resolve(workdir.root, name))) arrived.push(name);
  const gaps = {
    failed,
    uncovered: [...uncovered],
    ...(arrived.length > 0 && { arrived }),
    ...(beginsInImport(log, scope) && { imported: true }),
  };
  return { timelines: sorted, kept, gaps, hidesCommitted };
}

/** A file's creation or deletion, which may be one end of a rename. */
interface RenameEnd {
  timeline: Timeline;
  version: string;
  seq: number;
}

const mostCompared = 50;
/** Files that share fewer lines, and that different calls created and deleted, may be alike by chance. */
const fewestLines = 5;

const nameOf = ({ timeline }: RenameEnd) => path.basename(timeline.path);
const lastStep = ({ steps }: Timeline) => steps.findLast(({ kind }) => kind !== 'commit');

/** Maps each created file to the deleted file that it was renamed from. */
async function predecessors(store: CheckpointStore, deleted: Set<RenameEnd>, created: Set<RenameEnd>) {
  const found = new Map<Timeline, Timeline>();
  const join = (from: RenameEnd, to: RenameEnd) => {
    found.set(to.timeline, from.timeline);
    deleted.delete(from);
    created.delete(to);
  };
  const byBytes = (end: RenameEnd) => `${end.seq} ${idOf(end.version)}`;
  for (const keyOf of [(end: RenameEnd) => `${byBytes(end)} ${nameOf(end)}`, byBytes]) {
    const alike = Map.groupBy(deleted, keyOf);
    for (const to of created) {
      const from = alike.get(keyOf(to))?.pop();
      if (from) join(from, to);
    }
  }
  if (deleted.size === 0 || created.size === 0 || Math.max(deleted.size, created.size) > mostCompared) return found;
  const contents = await store.read([...new Set([...deleted, ...created].map(({ version }) => version))]);
  const lines = new Map([...contents].map(([version, content]) => [version, new Set(linesOf(content))]));
  const likeness = (from: RenameEnd, to: RenameEnd) => {
    const [old = new Set<string>(), next = new Set<string>()] = [lines.get(from.version), lines.get(to.version)];
    const shared = [...old].filter((line) => next.has(line)).length;
    if (from.timeline === to.timeline || (from.seq !== to.seq && shared < fewestLines)) return 0;
    return shared / Math.max(old.size, next.size, 1);
  };
  for (const to of created) {
    const [best] = [...deleted].map((from) => ({ from, score: likeness(from, to) })).sort((a, b) => b.score - a.score);
    if (best && best.score > 0.5) join(best.from, to);
  }
  return found;
}

/** Folds a renamed file's old names into `earlier`, so that all are shown, reverted and committed as one change. */
async function joinRenames(store: CheckpointStore, timelines: Timeline[]): Promise<Timeline[]> {
  const [deleted, created] = [new Set<RenameEnd>(), new Set<RenameEnd>()];
  for (const timeline of timelines) {
    const made = timeline.steps.findLast(({ before, kind }) => !before && (kind === 'change' || kind === 'redo'));
    const last = lastStep(timeline);
    if (made?.after) created.add({ timeline, version: made.after, seq: made.seq });
    if (last?.before && !last.after && last.kind !== 'revert')
      deleted.add({ timeline, version: last.before, seq: last.seq });
  }
  const before = await predecessors(store, deleted, created);
  const joined = timelines.map((timeline) => {
    const earlier: Timeline[] = [];
    // No name is taken twice, so this ends.
    for (let from = lastStep(timeline)?.after && before.get(timeline); from; from = before.get(from))
      earlier.push(from);
    return { timeline, earlier };
  });
  const old = new Set(joined.flatMap(({ earlier }) => earlier));
  return joined.filter(({ timeline }) => !old.has(timeline)).map(({ timeline, earlier }) => ({ ...timeline, earlier }));
}
