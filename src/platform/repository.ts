// What a repository's own files say about it. Nothing here starts a process.
import fs from 'node:fs';
import path from 'node:path';
import { Problem } from '../protocol/problem.ts';
import { namesIn, resolvePath } from './paths.ts';

/** The top of the git working tree that holds a folder. */
export function repositoryRoot(folder: string): string | undefined {
  if (fs.existsSync(path.join(folder, '.git'))) return folder;
  const parent = path.dirname(folder);
  return parent === folder ? undefined : repositoryRoot(parent);
}

export const folderIsGone = 'This folder is gone. If it was a worktree, another message in its session makes it again.';

/** Like `repositoryRoot`, for work that needs one. A removed worktree must not be taken for a repository around it. */
export function needRepository(folder: string, code: string): string {
  if (!fs.existsSync(folder)) throw new Problem(code, folderIsGone);
  const top = repositoryRoot(folder);
  if (!top) throw new Problem(code, 'This folder is not in a git repository. Run git init first.');
  return top;
}

/** The top of the repository, or the project itself outside one. */
export const topOf = (root: string): string => repositoryRoot(root) ?? root;

const unfinished = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** The merge, rebase or the like that git is in the middle of, by a work tree's own git folder. */
export const unfinishedIn = (gitFolder: string): string | undefined =>
  Object.entries(unfinished).find(([name]) => fs.existsSync(path.join(gitFolder, name)))?.[1];

const branchCheckMs = 1000;

const read = (folder: string, file: string) =>
  fs.promises.readFile(path.join(folder, file), 'utf8').then(
    (text) => text.trim(),
    () => undefined,
  );

/** A linked worktree's `.git` is a file that names its git folder. */
const gitFolder = async (top: string) =>
  path.resolve(top, (await read(top, '.git'))?.replace(/^gitdir: /, '') ?? '.git');

/** Changes whenever another branch is checked out, or the branch is committed to, fetched, pushed or set up. */
async function headStamp(folder: string): Promise<string> {
  const top = repositoryRoot(folder);
  if (!top) return '';
  const data = await gitFolder(top);
  const common = path.resolve(data, (await read(data, 'commondir')) ?? '.');
  const head = await read(data, 'HEAD');
  const branch = head?.replace('ref: refs/heads/', '');
  const remotes = await fs.promises.readdir(path.join(common, 'refs/remotes')).catch(() => []);
  const refs = [`refs/heads/${branch}`, ...remotes.map((remote) => `refs/remotes/${remote}/${branch}`)];
  const files = [
    ...['FETCH_HEAD', 'reftable/tables.list'].map((name) => path.join(data, name)),
    ...['config', 'packed-refs', 'reftable/tables.list', ...refs].map((name) => path.join(common, name)),
  ];
  const stats = await Promise.all(files.map((file) => fs.promises.stat(file).catch(() => undefined)));
  return [head, ...stats.map((one) => one?.mtimeMs)].join(' ');
}

/** Calls `changed` soon after anyone moves the branch or makes the folder a repository. Returns the function that stops it. */
export function watchBranch(folder: string, changed: () => void): () => void {
  let known = headStamp(folder);
  let stopped = false;
  const timer = setInterval(async () => {
    const before = known;
    known = headStamp(folder);
    if ((await known) !== (await before) && !stopped) changed();
  }, branchCheckMs).unref();
  return () => {
    stopped = true;
    clearInterval(timer);
  };
}

/** Follows one of git's one-line pointer files. */
function pointedTo(file: string): string | undefined {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    const target = /^(?:gitdir: )?(.+)/.exec(fs.readFileSync(file, 'utf8'))?.[1];
    return target && resolvePath(path.dirname(file), target);
  } catch {
    return undefined;
  }
}

function linkedTrees(data: string): string[] {
  const folder = path.join(data, 'worktrees');
  return namesIn(folder)
    .flatMap((name) => pointedTo(path.join(folder, name, 'gitdir')) ?? [])
    .map((file) => path.dirname(file));
}

/** The top of a folder's working tree, then the main checkout and the linked worktrees, and a superproject's too. */
export function workingTreesAround(folder: string): string[] {
  const top = repositoryRoot(folder);
  if (!top) return [];
  const own = pointedTo(path.join(top, '.git')) ?? path.join(top, '.git');
  const data = pointedTo(path.join(own, 'commondir')) ?? own;
  const main = path.basename(data) === '.git' ? [path.dirname(data)] : [];
  const isSubmodule = data.includes(`${path.sep}modules${path.sep}`) && main.length === 0 && path.dirname(top) !== top;
  return [
    ...new Set([top, ...main, ...linkedTrees(data), ...(isSubmodule ? workingTreesAround(path.dirname(top)) : [])]),
  ];
}

/**
 * The commit that is checked out around a folder, read without starting git, since every edit asks. It is undefined
 * outside a repository, before the first commit, and where the refs are not kept in files.
 */
export async function headCommit(folder: string): Promise<string | undefined> {
  const top = repositoryRoot(folder);
  if (!top) return undefined;
  const own = await gitFolder(top);
  let head = await read(own, 'HEAD');
  const ref = head?.match(/^ref: (refs\/.+)$/)?.[1];
  if (ref) {
    const common = path.resolve(own, (await read(own, 'commondir')) ?? '.');
    const packed = async () => (await read(common, 'packed-refs'))?.split('\n').find((row) => row.endsWith(` ${ref}`));
    head = (await read(common, ref)) ?? (await packed())?.split(' ')[0];
  }
  return head && /^[0-9a-f]{40,64}$/.test(head) ? head : undefined;
}
