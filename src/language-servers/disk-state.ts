// Notices what has changed on disk since a server was last asked, whoever changed it. It needs no watcher.
import fs from 'node:fs/promises';
import { listFiles } from '../workspace/files/ripgrep.ts';

/** A stamp for each file that exists. */
export type DiskState = Map<string, string>;

export interface DiskChange {
  file: string;
  how: 'created' | 'changed' | 'deleted';
}

const batch = 200;

/** `also` are looked at even if git ignores them. */
export async function readDiskState(folder: string, wanted: (file: string) => boolean, also: string[]) {
  const files = [...also];
  for await (const file of listFiles(folder, AbortSignal.timeout(30_000))) if (wanted(file)) files.push(file);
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
