// Which of a folder's files are worth indexing, by their names.
import os from 'node:os';
import path from 'node:path';
import { fromNulList, gitWith, toNulList } from '../platform/git.ts';
import { displayPath, isInside, resolvePath } from '../platform/paths.ts';
import { repositoryRoot } from '../platform/repository.ts';
import { unsearched } from '../safety/held-files/protected-names.ts';
import { listFiles } from '../workspace/files/ripgrep.ts';

export const usualBounds = { mostListed: 300_000, mostFiles: 30_000, mostBytes: 200 * 1024 * 1024 };
export type Bounds = typeof usualBounds;

/** These usually hold a build's output or others' code, but some projects keep their own source in them. */
export const bulkyFolders = ['target', 'vendor', 'dist', 'build', 'out', 'coverage'];
/** These are never indexed, even where nothing ignores them. */
export const packageFolders = [...unsearched, '.yarn'].filter((name) => !bulkyFolders.includes(name));

const lockFile =
  /[.-]lock(\.(json|ya?ml|hcl)|b|file)?$|(^|\/)(go\.(work\.)?sum|npm-shrinkwrap\.json|Package\.resolved)$/;
const notProse =
  /[.-](min|bundle)\.[cm]?(js|css)$|\.(map|svg|csv|tsv|log|png|jpe?g|gif|webp|ico|pdf|woff2?|[ot]tf|zip|gz|jar|wasm|mp[34])$/i;

export const isIndexedName = (name: string): boolean =>
  !lockFile.test(name) && !notProse.test(name) && !name.split('/').some((part) => packageFolders.includes(part));

/** A home folder holds mail, browser profiles and shell histories, which no list of secret files could name. */
export const holdsHome = (root: string): boolean => isInside(root, resolvePath('/', os.homedir()));

/**
 * ripgrep reads ignore files a little differently from git. It stops at a line in Latin-1, for one, and knows nothing of
 * a repository's own `core.excludesFile`. So each repository is asked too. Where git cannot answer, ripgrep's word stands.
 */
async function ignoredByGit(root: string, names: string[], signal: AbortSignal): Promise<Set<string>> {
  const byFolder = Map.groupBy(names, (name) => path.posix.dirname(name));
  const byRepository = Map.groupBy(byFolder, ([folder]) => repositoryRoot(path.join(root, folder)));
  const ignored = new Set<string>();
  for (const [top, folders] of byRepository) {
    if (!top) continue;
    // The leading dot keeps a name such as `:(x)` from being read as a pattern.
    const spelling = (name: string) => `./${displayPath(top, path.join(root, name))}`;
    const asked = new Map(folders.flatMap(([, own]) => own).map((name) => [spelling(name), name]));
    if (root !== top && isInside(top, root)) asked.set(spelling(''), '');
    const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: top, GIT_FLUSH: '0' };
    const git = gitWith({ cwd: top, env, settings: { 'core.fsmonitor': 'false' }, seconds: 60, signal });
    const asking = git(['check-ignore', '--no-index', '--stdin', '-z'], toNulList([...asked.keys()]));
    const found = (await asking.then(fromNulList, () => [])).flatMap((one) => asked.get(one) ?? []);
    // Whoever opens an ignored folder as a project means to search it.
    if (!found.includes('')) for (const name of found) ignored.add(name);
  }
  signal.throwIfAborted();
  return ignored;
}

/** The paths of the files that nothing ignores, those nearest the top first. Links are left out. */
export async function listNames(root: string, { mostListed }: Bounds, signal: AbortSignal) {
  const byDepth: string[][] = [];
  let listed = 0;
  for await (const file of listFiles(root, signal)) {
    if (++listed > mostListed) break;
    const name = process.platform === 'win32' ? displayPath(root, file) : file.slice(root.length + 1);
    if (!isIndexedName(name)) continue;
    const depth = name.split('/').length;
    byDepth[depth] ??= [];
    byDepth[depth].push(name);
  }
  const names = byDepth.flatMap((level) => level.sort());
  const ignored = await ignoredByGit(root, names, signal);
  return { names: names.filter((name) => !ignored.has(name)), isWhole: listed <= mostListed };
}
