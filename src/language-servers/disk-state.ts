// Notices what has changed on disk since a server was last asked, whoever changed it. It needs no watcher.
import fs from 'node:fs/promises';
import { listFiles } from '../workspace/files/ripgrep.ts';
import type { Wanted } from './dependants.ts';

/** A stamp for each file that exists. */
export type DiskState = Map<string, string>;

export interface DiskChange {
  file: string;
  how: 'created' | 'changed' | 'deleted';
}

const batch = 200;
/** Installed packages are noticed in other ways, and bundlers write JavaScript all the time. */
const passedOver = ['node_modules', 'site-packages', 'target', '*.js', '*.mjs', '*.cjs'];
const mostGenerated = 20_000;
const generatedMs = 1000;

/** Sources that git ignores, such as a sibling package's built types, may lie among millions of files. */
async function generatedIn(folder: string, wanted: Wanted, listed: Set<string>) {
  const found: string[] = [];
  try {
    for await (const file of listFiles(folder, AbortSignal.timeout(generatedMs), passedOver))
      if (!listed.has(file) && wanted(file) && found.push(file) >= mostGenerated) break;
  } catch {
    // What was found in time has to do.
  }
  return found;
}

/** `also` are looked at whether or not they are found. */
export async function readDiskState(folder: string, isSource: Wanted, isManifest: Wanted, also: string[]) {
  const listed = new Set(also);
  for await (const file of listFiles(folder, AbortSignal.timeout(30_000)))
    if (isSource(file) || isManifest(file)) listed.add(file);
  const files = [...listed, ...(await generatedIn(folder, isSource, listed))];
  const state: DiskState = new Map();
  const stamp = async (file: string) => {
    const stats = await fs.stat(file).catch(() => undefined);
    if (stats) state.set(file, `${stats.ino} ${stats.size} ${stats.mtimeMs}`);
  };
  for (let from = 0; from < files.length; from += batch) await Promise.all(files.slice(from, from + batch).map(stamp));
  return state;
}

export function changesBetween(before: DiskState, after: DiskState): DiskChange[] {
  const changes: DiskChange[] = [];
  for (const file of before.keys()) if (!after.has(file)) changes.push({ file, how: 'deleted' });
  for (const [file, stamp] of after) {
    if (before.get(file) !== stamp) changes.push({ file, how: before.has(file) ? 'changed' : 'created' });
  }
  return changes;
}
