// Finds the files that were renamed, so that both names are shown, reverted and committed as one change.
import path from 'node:path';
import { linesOf } from '../../workspace/checkpoints/merge.ts';
import { idOf } from '../../workspace/checkpoints/shadow.ts';
import type { CheckpointStore } from '../../workspace/checkpoints/store.ts';
import type { Trail } from './history.ts';

/** A file as it was when it came or went, and the event in which it did. */
interface End {
  trail: Trail;
  version: string;
  seq: number;
}

const mostCompared = 50;
/** Shorter files that two calls made and deleted may be alike by chance. */
const fewestLines = 5;

const nameOf = ({ trail }: End) => path.basename(trail.path);
const lastStep = ({ steps }: Trail) => steps.findLast(({ kind }) => kind !== 'commit');

/** For each name that came, the one that went in its place. */
async function predecessors(store: CheckpointStore, left: Set<End>, come: Set<End>): Promise<Map<Trail, Trail>> {
  const found = new Map<Trail, Trail>();
  const join = (from: End, to: End) => {
    found.set(to.trail, from.trail);
    left.delete(from);
    come.delete(to);
  };
  const byBytes = (end: End) => `${end.seq} ${idOf(end.version)}`;
  for (const keyOf of [(end: End) => `${byBytes(end)} ${nameOf(end)}`, byBytes]) {
    const alike = Map.groupBy(left, keyOf);
    for (const to of come) {
      const from = alike.get(keyOf(to))?.pop();
      if (from) join(from, to);
    }
  }
  if (left.size === 0 || come.size === 0 || Math.max(left.size, come.size) > mostCompared) return found;
  const contents = await store.read([...new Set([...left, ...come].map(({ version }) => version))]);
  const lines = new Map([...contents].map(([version, content]) => [version, new Set(linesOf(content))]));
  const likeness = (from: End, to: End) => {
    const [old = new Set<string>(), next = new Set<string>()] = [lines.get(from.version), lines.get(to.version)];
    const shared = [...old].filter((line) => next.has(line)).length;
    if (from.trail === to.trail || (from.seq !== to.seq && shared < fewestLines)) return 0;
    return shared / Math.max(old.size, next.size, 1);
  };
  for (const to of come) {
    const [best] = [...left].map((from) => ({ from, score: likeness(from, to) })).sort((a, b) => b.score - a.score);
    if (best && best.score > 0.5) join(best.from, to);
  }
  return found;
}

/** Gives each trail of a new name the trails of the old ones, which leave the list. */
export async function joinMoves(store: CheckpointStore, trails: Trail[]): Promise<Trail[]> {
  const [left, come] = [new Set<End>(), new Set<End>()];
  for (const trail of trails) {
    const made = trail.steps.findLast(({ before, kind }) => !before && (kind === 'change' || kind === 'redo'));
    const last = lastStep(trail);
    if (made?.after) come.add({ trail, version: made.after, seq: made.seq });
    if (last?.before && !last.after && last.kind !== 'revert') left.add({ trail, version: last.before, seq: last.seq });
  }
  const before = await predecessors(store, left, come);
  const joined = trails.map((trail) => {
    const earlier: Trail[] = [];
    // No name is taken twice, so this ends.
    for (let from = lastStep(trail)?.after && before.get(trail); from; from = before.get(from)) earlier.push(from);
    return { trail, earlier };
  });
  const old = new Set(joined.flatMap(({ earlier }) => earlier));
  return joined.filter(({ trail }) => !old.has(trail)).map(({ trail, earlier }) => ({ ...trail, earlier }));
}
