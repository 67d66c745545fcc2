// Folds a session's events into what the agent has done to each file, leaving out what anyone else did.
import path from 'node:path';
import type { Session } from '../../agent/session.ts';
import { type Author, type FileChange, type Gaps, reviewEventTypes, type Scope } from '../../protocol/changes.ts';
import type { SessionEvent } from '../../protocol/events.ts';
import { isSecretPath } from '../../safety/secrets.ts';
import type { Content } from '../../workspace/checkpoints/files.ts';
import { carryOver } from '../../workspace/checkpoints/merge.ts';
import { versionsIn } from '../../workspace/checkpoints/store.ts';

export interface Trail {
  path: string;
  by: Author;
  callIds: string[];
  /** The `files.changed` events that it is made of. */
  of: number[];
  steps: (FileChange & { committed?: boolean })[];
}

export interface NetChange extends Trail {
  /** The file as it would be without the agent's changes, and as it was after the last of them. */
  base?: Content;
  tip?: Content;
}

export interface History extends Gaps {
  trails: Trail[];
  kept: Set<string>;
}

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
export async function readHistory({ log, bench }: Session, scope: Scope, paths?: string[]): Promise<History> {
  await bench.checkpoints.settle();
  const events = await Array.fromAsync(bench.ledger.scan(log.id, reviewEventTypes));
  const inScope = matcher(scope, events);
  const trails = new Map<string, Trail>();
  const kept = new Set<string>();
  const uncovered = new Set<string>();
  const failed: Gaps['failed'] = [];

  for (const event of events) {
    if (event.type === 'files.changed' && inScope(event)) {
      for (const name of event.uncovered ?? []) uncovered.add(name);
      for (const file of event.files) {
        const trail = trails.get(file.path) ?? { path: file.path, by: event.by, callIds: [], of: [], steps: [] };
        trails.set(file.path, trail);
        if (event.by === 'command') trail.by = 'command';
        if (!trail.callIds.includes(event.callId)) trail.callIds.push(event.callId);
        trail.of.push(event.seq);
        trail.steps.push(file);
      }
    } else if (event.type === 'checkpoint.failed' && inScope(event)) {
      failed.push({ callId: event.callId, cause: event.cause });
    } else if (event.type === 'changes.kept') {
      for (const id of event.ids) kept[event.kept ? 'add' : 'delete'](id);
    } else if (event.type === 'files.reverted' || event.type === 'changes.committed') {
      // A commit takes changes out of review, but a rewind or the undoing of a call still reaches them.
      const committed = event.type === 'changes.committed';
      if (committed && (scope.type === 'since' || scope.type === 'call')) continue;
      for (const file of event.files) {
        const trail = trails.get(file.path);
        // One that reaches beyond the scope is, from here, like any other edit by the user.
        if (trail && file.of.every((seq) => trail.of.includes(seq))) trail.steps.push({ ...file, committed });
      }
    }
  }
  const wanted = paths && new Set(paths);
  const shown = (name: string) =>
    (wanted?.has(name) ?? true) && !isSecretPath(path.resolve(bench.root, name), bench.home);
  const sorted = [...trails.values()].filter((trail) => shown(trail.path)).sort((a, b) => (a.path < b.path ? -1 : 1));
  return { trails: sorted, kept, failed, uncovered: [...uncovered] };
}

/** Reads a few files at a time. An edit between two steps is carried into the base, and so out of the diff. */
export async function* netChanges({ bench }: Session, trails: Trail[]): AsyncGenerator<NetChange> {
  for (let at = 0; at < trails.length; at += 50) {
    const batch = trails.slice(at, at + 50);
    const contents = await bench.checkpoints.store.read(versionsIn(batch.flatMap(({ steps }) => steps)));
    const content = (version = '') => contents.get(version);
    for (const trail of batch) {
      let base = content(trail.steps[0]?.before);
      let tip = base;
      for (const { before, after, committed } of trail.steps) {
        if (committed) base = carryOver(content(before), content(after), base).content;
        else [base, tip] = [carryOver(tip, base, content(before)).content, content(after)];
      }
      yield { ...trail, base, tip };
    }
  }
}
