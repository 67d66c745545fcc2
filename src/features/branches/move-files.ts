// What a switch and a pull share: they replace files in a folder in which agents work.
import os from 'node:os';
import path from 'node:path';
import { fromNulList, line } from '../../platform/git.ts';
import { isInside } from '../../platform/paths.ts';
import { unfinishedIn } from '../../platform/repository.ts';
import { orAbort } from '../../platform/workers.ts';
import { Problem } from '../../protocol/problem.ts';
import { listed } from '../../protocol/text/figures.ts';
import { surveyOf } from '../../safety/held-files/protected-paths.ts';
import { failure } from './failures.ts';
import type { GitResult, Operation } from './operation.ts';

/** The ledger also knows the turns of other processes, which this process's lock does not hold back. */
export function expectNoTurn({ caller: { project }, workdir, kind }: Operation): void {
  const busy = workdir.ledger.unfinished(project.root).find(({ id }) => project.workdirOf(id) === workdir);
  if (!busy) return;
  const why = `A turn is running in this folder ("${busy.title}"), and a ${kind} would change the files under it.`;
  throw new Problem('branch.turn', `${why} Wait for it, or stop it.`);
}

/** The merge, rebase or the like that git is in the middle of. */
export async function unfinishedWork({ repository }: Operation): Promise<string | undefined> {
  return unfinishedIn(await line(repository.git(['rev-parse', '--absolute-git-dir'])));
}

/** A hook that comes with the other commit would run before anyone has seen it, and an agent may have committed it. */
async function changedHooks({ repository, workdir }: Operation, from: string | undefined, to: string) {
  const { namedByGit } = await surveyOf(workdir.root);
  const names = from
    ? (await repository.changes(from, to)).map(({ file }) => file)
    : fromNulList(await repository.git(['ls-tree', '-r', '-z', '--name-only', to]));
  const touchesHooks = (file: string) => namedByGit.some((place) => isInside(place, file) || isInside(file, place));
  return names.filter((name) => /(^|\/)\.husky(\/|$)/i.test(name) || touchesHooks(path.join(repository.top, name)));
}

/** Throws if git has refused in order to keep the user's own files. */
export function expectNoneInTheWay({ said }: GitResult, nothingDone: string): void {
  if (!/^error: .*(would be (overwritten|removed)|would lose untracked)/m.test(said)) return;
  const files = said.split('\n').flatMap((row) => (row.startsWith('\t') ? row.slice(1) : []));
  throw files.length > 0 ? inTheWay(files, nothingDone) : failure('branch.dirty', nothingDone, said);
}

export const inTheWay = (files: string[], nothingDone: string): Problem =>
  new Problem(
    'branch.dirty',
    `${nothingDone} Uncommitted work is in the way, in ${listed(files)}. Commit it, stash it or move it first.`,
  );

/**
 * Runs `work`, which takes the folder to the commit `to`, under the write lock. No call of an agent's is blamed for what
 * changes. It resolves to the sentences that `work` returns, and any on hooks that were skipped.
 */
export async function moveFiles(
  operation: Operation,
  to: string,
  work: (git: Operation['git']) => Promise<string>,
): Promise<string> {
  const { workdir, repository, signal, kind, caller } = operation;
  expectNoTurn(operation);
  const locking = workdir.lock.acquire('write');
  try {
    await orAbort(locking, signal);
    expectNoTurn(operation);
    const busyWith = await unfinishedWork(operation);
    if (busyWith) {
      const way = `Finish it, or run git ${busyWith} --abort.`;
      throw new Problem('branch.unfinished', `git is in the middle of a ${busyWith}. ${way}`);
    }
    const hooks = await changedHooks(operation, await repository.resolve('HEAD'), to);
    const options = hooks.length > 0 ? ['-c', `core.hooksPath=${os.devNull}`] : [];
    await workdir.checkpoints.settle();
    try {
      const text = await work((...args) => operation.git(...options, ...args));
      if (hooks.length === 0) return text;
      return `${text} No hook was run, since this changed ${listed(hooks)}. Look before you commit or push, when hooks run again.`;
    } catch (error) {
      if (!signal.aborted) throw error;
      const way = 'git had already begun, so see with git status how far it got.';
      throw new Problem('branch.cancelled', `The ${kind} was cancelled. ${way}`);
    } finally {
      // A command that was left running would otherwise be taken for the author, once it ends.
      if (caller.project.runningCommands.length > 0) await workdir.checkpoints.store.snapshot().catch(() => {});
    }
  } finally {
    void locking.then((unlock) => unlock());
  }
}
