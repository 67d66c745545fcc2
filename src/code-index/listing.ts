// Which of a folder's files are worth indexing, by their names.
import os from 'node:os';
import { displayPath, isInside, resolvePath } from '../platform/paths.ts';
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
  return { names: byDepth.flatMap((names) => names.sort()), isWhole: listed <= mostListed };
}
