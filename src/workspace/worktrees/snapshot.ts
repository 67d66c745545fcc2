// A worktree's files as a commit, made in a spare index so that no branch, index or file changes.
import { fromNulList, type Git, line, lineIfAny, toNulList } from '../../platform/git.ts';
import { filesOf, treeWithOurs, unmergedSides, untouched } from './conflicts.ts';
import type { Repository } from './repository.ts';

export interface Snapshot {
  /** The files as they are, with an unfinished merge taken as finished. */
  asItStands: string;
  /** The conflicts of that merge that nobody has resolved. */
  undecided: string[];
  /** The commit to put on the branch. It leaves out a merge with undecided conflicts, so that they arise again. */
  commit: string;
}

async function addEverything(git: Git): Promise<void> {
  // `git add` would run git inside nested repositories, under their own configuration.
  const list = async (...kind: string[]) => fromNulList(await git(['ls-files', '-z', ...kind]));
  const update = async (flags: string[], files: string[]) => {
    if (files.length > 0) await git(['update-index', ...flags, '-z', '--stdin'], toNulList(files));
  };
  const adding = ['--add', '--remove', '--replace', '--ignore-skip-worktree-entries'];
  await update(['--force-remove'], await list('--deleted'));
  await update(adding, await list('--cached'));
  const untracked = (await list('--others', '--exclude-standard')).filter((file) => !file.endsWith('/'));
  await update(adding, untracked);
}

/** `git` works on the spare index, and `tip` is that of the worktree's branch. */
export async function takeSnapshot(repository: Repository, git: Git, message: string, tip?: string): Promise<Snapshot> {
  const unmerged = await unmergedSides(git);
  await addEverything(git);
  const resolve = (name: string) => lineIfAny(git(['rev-parse', '-q', '--verify', name]));
  const [head, merging, tree] = await Promise.all([resolve('HEAD'), resolve('MERGE_HEAD'), line(git(['write-tree']))]);
  const commit = (files: string, ...parents: (string | undefined)[]) =>
    repository.commit(
      files,
      parents.filter((parent) => parent !== undefined),
      message,
    );
  const asItStands = await commit(tree, tip, head, merging);
  const open = await untouched(git, unmerged, tree);
  return {
    asItStands,
    undecided: filesOf(open),
    commit: open.length > 0 ? await commit(await treeWithOurs(git, open), tip, head) : asItStands,
  };
}
