// Reads many files as they are now. For small ones, synchronous calls cost far less than asynchronous ones.
import fs from 'node:fs';
import path from 'node:path';
import type { Workdir } from '../../agent/session/workdir.ts';
import { visitYielding } from '../../workspace/checkpoints/file-lister.ts';
import type { Content } from '../../workspace/checkpoints/files.ts';

const largestSmall = 256 * 1024;

/** Undefined for anything but a small, readable file that is reached through no link. */
function readSmall(file: string): Content | undefined {
  try {
    const stats = fs.lstatSync(file);
    if (!stats.isFile() || stats.size > largestSmall || fs.realpathSync.native(file) !== file) return undefined;
    return { mode: stats.mode, bytes: fs.readFileSync(file) };
  } catch {
    return undefined;
  }
}

/** The caller has left out the secret files. */
export async function readCurrent<File extends { path: string }>({ root, checkpoints }: Workdir, files: File[]) {
  const found = new Map<File, Content | undefined | 'uncovered'>();
  await visitYielding(files, (file) => found.set(file, readSmall(path.resolve(root, file.path))));
  for (const [file, content] of found) if (!content) found.set(file, await checkpoints.store.current(file.path));
  return found;
}
