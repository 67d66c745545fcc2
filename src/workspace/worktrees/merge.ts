// A merge is made whole in git's object store and shown to the user. Only then does their branch move, in one step.

import { existsSync } from 'node:fs';
import path from 'node:path';
import { line, lineIfAny } from '../../platform/git.ts';
import type { FileDiff } from '../../protocol/events/diff.ts';
import type { MergeReview } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';
import { listed } from '../../protocol/text/figures.ts';
import { diffFile } from '../edits/diff-file.ts';
import type { Checkout } from './checkout.ts';
import type { Change, Entry, Repository } from './repository.ts';

const mostDiffs = 300;
const submoduleMode = '160000';
const unfinished = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

async function targetBranch({ git }: Repository): Promise<string> {
  const data = await line(git(['rev-parse', '--absolute-git-dir']));
  if (unfinished.some((name) => existsSync(path.join(data, name)))) {
    throw new Problem('merge.busy', 'Your project is in the middle of a merge or rebase. Finish or abort that first.');
  }
  const branch = await lineIfAny(git(['symbolic-ref', '--short', '-q', 'HEAD']));
  if (!branch) throw new Problem('merge.detached', 'Your project is on no branch. Check out the one to merge into.');
  return branch;
}

async function planMerge(checkout: Checkout, title: string) {
  const { repository } = checkout;
  const [into, head, { asItStands: work, undecided }] = await Promise.all([
    targetBranch(repository),
    repository.head(),
    checkout.snapshot(title),
  ]);
  const { tree, conflicts } = await repository.tryMerge(head, work);
  const [changes, marked, uncommitted] = await Promise.all([
    repository.changes(head, tree),
    repository.marked(head, tree),
    repository.uncommitted(),
  ]);
  const dirty = new Set(uncommitted);
  const verdict = {
    into,
    conflicts: [...new Set([...undecided, ...conflicts, ...marked])],
    inTheWay: changes.map(({ file }) => file).filter((file) => dirty.has(file)),
    token: `${into} ${head} ${tree}`,
  };
  return { head, work, tree, changes, verdict };
}

async function diffOf({ git }: Repository, { file, before, after }: Change): Promise<FileDiff> {
  const bytes = (entry?: Entry) =>
    entry &&
    (entry.mode === submoduleMode ? Buffer.from(`Submodule at ${entry.id}\n`) : git(['cat-file', 'blob', entry.id]));
  const diff = await diffFile(file, ...(await Promise.all([bytes(before), bytes(after)])));
  if (after?.mode === '120000') return { ...diff, remark: 'A symbolic link.' };
  return before && after && before.mode !== after.mode ? { ...diff, remark: `Its mode becomes ${after.mode}.` } : diff;
}

/** `work` is the commit that would be merged. */
export async function reviewMerge(checkout: Checkout, title: string): Promise<MergeReview & { work: string }> {
  const { work, changes, verdict } = await planMerge(checkout, title);
  const diffs = [];
  for (const change of changes.slice(0, mostDiffs)) diffs.push(await diffOf(checkout.repository, change));
  return { ...verdict, work, diffs, omitted: changes.length - diffs.length };
}

/** Merges what the review with this token showed, or nothing. Resolves to the worktree's commit. */
export async function merge(checkout: Checkout, title: string, token: string): Promise<string> {
  const { repository } = checkout;
  const { head, work, tree, verdict } = await planMerge(checkout, title);
  const refusal = (code: string, why: string) => new Problem(code, `Nothing was merged: ${why}`);
  if (verdict.conflicts.length > 0)
    throw refusal('merge.conflict', `there are conflicts in ${listed(verdict.conflicts)}.`);
  if (verdict.token !== token) throw refusal('merge.stale', 'the work or your branch has changed. Review it again.');
  if (verdict.inTheWay.length > 0) {
    throw refusal('merge.dirty', `you have uncommitted changes in ${listed(verdict.inTheWay)}. Commit or stash them.`);
  }
  const merged = await repository.commit(tree, [head, work], `Merge branch '${checkout.branch}'\n\n${title}`);
  await checkout.setTip(work);
  await repository.advance(merged);
  return work;
}
