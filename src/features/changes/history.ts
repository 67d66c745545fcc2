// Folds a session's events into the steps that each file has gone through.
import path from 'node:path';
import type { Session } from '../../agent/session/session.ts';
import {
  type Author,
  type FileChange,
  type Gaps,
  reviewEventTypes,
  type Scope,
} from '../../protocol/events/changes.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { isSecretPath } from '../../safety/secrets/secrets.ts';
import { statFile } from '../../workspace/checkpoints/files.ts';
import { joinMoves } from './moves.ts';

export interface Step extends FileChange {
  /** In an `arrival`, a command brought in bytes that it did not make. */
  kind: 'change' | 'arrival' | 'revert' | 'redo' | 'commit';
  seq: number;
  at: number;
  head?: string;
  /** The events that a revert, a redo or a commit acts on. */
  of?: number[];
}

export interface Trail {
  path: string;
  by: Author;
  callIds: string[];
  /** The `files.changed` events that it is made of. */
  of: number[];
  steps: Step[];
  /** The trails of the file's old names, the latest first. */
  earlier?: Trail[];
}

export interface History {
  trails: Trail[];
  /** For the id of each part that is kept, the event that marked it. */
  kept: Map<string, number>;
  gaps: Gaps;
  /** A commit takes changes out of review, but a rewind or the undoing of a call still reaches them. */
  hidesCommitted: boolean;
}

export const namesOf = (trail: Trail): Trail[] => [trail, ...(trail.earlier ?? [])];

function matcher(scope: Scope, events: SessionEvent[]): (event: { seq: number; callId: string }) => boolean {
  if (scope.type === 'session') return () => true;
  if (scope.type === 'call') return ({ callId }) => callId === scope.callId;
  if (scope.type === 'since') return ({ seq }) => seq > scope.seq;
  const starts = events.filter(({ type }) => type === 'turn.started').map(({ seq }) => seq);
  const start = starts.findLast((seq) => seq <= (scope.seq ?? seq)) ?? 0;
  const end = starts.find((seq) => seq > start) ?? Number.POSITIVE_INFINITY;
  return ({ seq }) => seq > start && seq < end;
}

/** Rewound turns count too, since rewinding the conversation leaves their changes in the files. */
export async function readHistory({ log, workdir }: Session, scope: Scope, paths?: string[]): Promise<History> {
  await workdir.checkpoints.settle();
  const events = await Array.fromAsync(workdir.ledger.scan(log.id, reviewEventTypes));
  const inScope = matcher(scope, events);
  const trails = new Map<string, Trail>();
  const kept = new Map<string, number>();
  const uncovered = new Set<string>();
  const arrivals = new Set<string>();
  const redos = new Set<number>();
  const failed: Gaps['failed'] = [];
  const hidesCommitted = scope.type === 'session' || scope.type === 'turn';

  for (const event of events) {
    const { seq, at } = event;
    if (event.type === 'files.changed' && inScope(event)) {
      const arrived = new Set(event.arrived);
      for (const name of event.uncovered ?? []) uncovered.add(name);
      for (const name of arrived) arrivals.add(name);
      for (const file of event.files) {
        const trail = trails.get(file.path) ?? { path: file.path, by: event.by, callIds: [], of: [], steps: [] };
        trails.set(file.path, trail);
        if (event.by === 'command') trail.by = 'command';
        if (!trail.callIds.includes(event.callId)) trail.callIds.push(event.callId);
        trail.of.push(seq);
        trail.steps.push({ ...file, kind: arrived.has(file.path) ? 'arrival' : 'change', seq, at, head: event.head });
      }
    } else if (event.type === 'checkpoint.failed' && inScope(event)) {
      failed.push({ callId: event.callId, cause: event.cause });
    } else if (event.type === 'changes.kept') {
      for (const id of event.ids) kept.set(id, event.kept ? seq : 0);
    } else if (event.type === 'files.reverted') {
      if (event.undoes && !redos.has(event.undoes)) redos.add(seq);
      const kind = redos.has(seq) ? 'redo' : 'revert';
      for (const file of event.files) trails.get(file.path)?.steps.push({ ...file, kind, seq, at, head: event.head });
    } else if (event.type === 'changes.committed' && hidesCommitted) {
      for (const file of event.files) {
        trails.get(file.path)?.steps.push({ ...file, kind: 'commit', seq, at, head: event.commit });
      }
    }
  }
  const open = [...trails.values()].filter(
    (trail) => !isSecretPath(path.resolve(workdir.root, trail.path), workdir.home),
  );
  const wanted = paths && new Set(paths);
  const sorted = (await joinMoves(workdir.checkpoints.store, open))
    .filter((trail) => !wanted || namesOf(trail).some((one) => wanted.has(one.path)))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const arrived: string[] = [];
  for (const name of arrivals) if (await statFile(path.resolve(workdir.root, name))) arrived.push(name);
  const gaps = { failed, uncovered: [...uncovered], ...(arrived.length > 0 && { arrived }) };
  return { trails: sorted, kept, gaps, hidesCommitted };
}
