// What `git status` says of a folder. It takes no lock, and starts no program that the repository's settings name.
import { fromNulList, readingGit } from '../../platform/git.ts';
import { displayPath } from '../../platform/paths.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import type { GitMark } from '../../protocol/files.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';

const longestSeconds = 60;

/** Looking into a submodule would start a git that follows the submodule's own settings. */
const status =
  'status --porcelain -z --renames --untracked-files=normal --ignored=matching --ignore-submodules=dirty -- .';

/** By git's two letters, for the index and the working tree. The first that matches counts. */
const letters: [RegExp, GitMark][] = [
  [/\?/, 'untracked'],
  [/!/, 'ignored'],
  [/U|AA|DD/, 'conflict'],
  [/D/, 'deleted'],
  [/R/, 'renamed'],
  [/[AC]/, 'added'],
];

async function statusRows(root: string): Promise<string[]> {
  try {
    const git = await readingGit(root, longestSeconds);
    return fromNulList(await git(status.split(' ')));
  } catch (error) {
    const cause = error instanceof Problem && error.code === 'git.missing' ? 'git is not installed' : causeOf(error);
    throw new Problem('files.unmarked', `Changed files are not marked: ${cause}`);
  }
}

export async function readMarks(root: string): Promise<[string, GitMark][]> {
  const top = repositoryRoot(root);
  if (!top) return [];
  const prefix = top === root ? '' : `${displayPath(top, root)}/`;
  const marks = new Map<string, GitMark>();
  const rows = (await statusRows(root)).values();
  for (const row of rows) {
    const code = row.slice(0, 2);
    // The former name of a renamed or copied file follows in a row of its own.
    if (/[RC]/.test(code)) rows.next();
    const name = row.slice(3 + prefix.length).replace(/\/$/, '');
    marks.set(name, letters.find(([pattern]) => pattern.test(code))?.[1] ?? 'modified');
  }
  return [...marks];
}
