// What the Changes panel shows.
import type { Session } from '../../agent/session/session.ts';
import type { ChangedFile, Changes, Scope, Sides } from '../../protocol/events/changes.ts';
import type { Hunk } from '../../protocol/events/diff.ts';
import { redactDiffs } from '../../safety/secrets/redact.ts';
import { renumbering } from '../../workspace/checkpoints/merge.ts';
import { readHistory } from './history.ts';
import { isChanged, mostCompared, type NetChange, netChanges, plainlyChanged } from './net-changes.ts';
import { divide } from './parts.ts';
import { aboutSides, noLongerShown, showSides } from './sides.ts';

/** A hunk shows the agent's lines, under the numbers that they have in the file as it is. */
function renumbered(hunks: Hunk[], { tip, now }: NetChange): Pick<ChangedFile, 'hunks' | 'numbers'> {
  const numberOf = now !== 'uncovered' && renumbering(tip, now);
  if (!numberOf) return { hunks };
  const numbers = hunks.map(({ newStart, newLines }) => {
    const all = Array.from({ length: newLines }, (_, at) => numberOf(newStart + at));
    return all.some((number, at) => number !== numberOf(newStart) + at) ? all : null;
  });
  const moved = hunks.map((hunk) => ({ ...hunk, newStart: numberOf(hunk.newStart) }));
  return { hunks: moved, ...(numbers.some(Boolean) && { numbers }) };
}

export async function readChanges(session: Session, scope: Scope, paths?: string[]): Promise<Changes> {
  const history = await readHistory(session, scope, paths);
  const redact = await session.workdir.secrets.redactor();
  const files: ChangedFile[] = [];
  const committed: string[] = [];
  const unseen = new Set(history.timelines.map(({ path }) => path));
  for await (const change of netChanges(session, history)) {
    if (files.length === mostCompared) break;
    const { path, by, callIds, editedSince } = change;
    unseen.delete(path);
    if (change.committed) committed.push(path);
    if (!isChanged(change)) continue;
    const { diff, whole, parts } = await divide(change, history.kept);
    for (const shown of redactDiffs([diff], redact)) {
      files.push({
        ...shown,
        ...renumbered(shown.hunks, change),
        ...aboutSides(change.from?.base ?? change.base, change.tip),
        by,
        callIds,
        editedSince,
        whole,
        parts,
      });
    }
  }
  return { files, more: [...unseen], ...history.gaps, ...(committed.length > 0 && { committed }) };
}

export async function readSides(session: Session, scope: Scope, path: string): Promise<Sides> {
  const redact = await session.workdir.secrets.redactor();
  for await (const change of netChanges(session, await readHistory(session, scope, [path]))) {
    if (change.path === path) return showSides(redact, change.from?.base ?? change.base, change.tip);
  }
  throw noLongerShown(path);
}

export async function countChanges(session: Session): Promise<number> {
  const history = await readHistory(session, { type: 'session' });
  const plain = await plainlyChanged(session, history.timelines.slice(0, mostCompared));
  const timelines = history.timelines.filter((timeline) => !plain.has(timeline));
  let [count, unread] = [plain.size, timelines.length];
  for await (const change of netChanges(session, { ...history, timelines })) {
    // A command may have made thousands, so those beyond the first page are counted unread.
    if (count >= mostCompared) return count + Math.max(1, unread);
    unread--;
    if (isChanged(change)) count++;
  }
  return count;
}

export async function partIds(session: Session, scope: Scope, paths?: string[]): Promise<string[]> {
  const history = await readHistory(session, scope, paths);
  const ids: string[] = [];
  for await (const change of netChanges(session, history)) {
    if (isChanged(change)) ids.push(...(await divide(change, history.kept)).parts.map(({ id }) => id));
  }
  return ids;
}
