// Frees what deleted sessions held. Every step can be taken twice, so a run that is cut short is simply run again.
import fs from 'node:fs';
import path from 'node:path';
import { type Deletion, withRemoval } from '../../ledger/removal.ts';
import { measureLedger } from '../../ledger/space.ts';
import { namesIn } from '../../platform/paths.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import type { Worktree } from '../../protocol/events/events.ts';
import { storeOf } from '../../workspace/checkpoints/store.ts';
import { Repository } from '../../workspace/worktrees/repository.ts';
import { claimFile, collectAbandoned } from './checkpoint-claims.ts';

const remove = (...parts: string[]): void => fs.rmSync(path.join(...parts), { recursive: true, force: true });

/** A blob that nothing names is deleted only at this age, since a newer one may be about to be named. */
const strayAfterMs = 60 * 60_000;

export async function free({ home, deletion }: { home: string; deletion: Deletion }): Promise<void> {
  const { ids, project, worktrees } = deletion;
  for (const id of ids) {
    remove(home, 'outputs', id);
    for (const root of [project, ...worktrees.map(({ folder }) => folder)]) remove(claimFile(storeOf(home, root), id));
  }
  // Blobs go before the events, which are the only record of who owned them.
  freeBlobs(home, deletion);
  await withRemoval(home, async (removal) => {
    await removal.purge(deletion);
    for (const worktree of worktrees) if (!removal.isInUse(worktree)) await forgetWorktree(home, project, worktree);
  });
  if (!fs.existsSync(project)) await collectAbandoned(storeOf(home, project));
}

function freeBlobs(home: string, { ids, at }: Deletion): void {
  const stored = namesIn(path.join(home, 'blobs'));
  if (stored.length === 0) return;
  const { footprints, sessions } = measureLedger(home);
  const stray = at - strayAfterMs;
  // A call stores its image before the event that names it.
  const running = sessions.filter(({ status }) => status === 'running').map(({ updatedAt }) => updatedAt);
  const settled = Math.min(at, ...running.filter((updatedAt) => updatedAt > stray));
  const blobsOf = (owners: string[]) => new Set(owners.flatMap((owner) => [...(footprints.get(owner)?.blobs ?? [])]));
  const theirs = blobsOf(ids);
  const wanted = blobsOf([...footprints.keys()].filter((owner) => !ids.includes(owner)));
  for (const name of stored.filter((blob) => !wanted.has(blob))) {
    const storedAt = fs.statSync(path.join(home, 'blobs', name), { throwIfNoEntry: false })?.mtimeMs ?? at;
    if (storedAt < (theirs.has(name) ? settled : stray)) remove(home, 'blobs', name);
  }
}

/** The worktree's branch stays, since it may hold work that was never merged. */
async function forgetWorktree(home: string, project: string, { folder, branch }: Worktree): Promise<void> {
  const store = storeOf(home, folder);
  remove(store);
  for (const lock of namesIn(path.join(home, 'locks')))
    if (lock.includes(path.basename(store))) remove(home, 'locks', lock);
  if (!fs.existsSync(project) || !repositoryRoot(project)) return;
  const { git } = new Repository(project);
  const orders = await git(['for-each-ref', '--format=delete %(refname)', `refs/sightline/${path.basename(branch)}/`]);
  if (orders.length > 0) await git(['update-ref', '--stdin'], orders);
}
