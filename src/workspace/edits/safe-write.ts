// Replaces a file's content so that a crash loses nothing and the file itself stays what it was.
import { execFile } from 'node:child_process';
import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { resolvePath } from '../paths.ts';
import { noted, type Write } from './unfinished-writes.ts';

/** Node cannot read extended attributes or access lists, so cp carries them over. */
const copyFlags: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['--attributes-only', '--preserve=mode,ownership,xattr'],
  darwin: ['-p'],
};

/**
 * Writes through links and creates missing folders. The bytes go to a temporary name that is renamed over the file.
 * Where that would lose a hard link, the owner or an attribute, they are written in place, and the old bytes wait
 * under `home`/recovery until the write is complete.
 */
export async function writeSafely(target: string, bytes: Uint8Array, home: string): Promise<void> {
  const file = resolvePath(process.cwd(), target);
  const old = await fs.stat(file).catch(() => undefined);
  await fs.mkdir(path.dirname(file), { recursive: true });
  await noted(home, file, async (write) => {
    const { temporary } = write;
    if (old && !(await makeTwin(file, old, temporary))) return writeInPlace(write, bytes);
    await fs.writeFile(temporary, bytes, { flush: true });
    // Writing clears the set-id bits.
    if (old) await fs.chmod(temporary, old.mode);
    await fs.rename(temporary, file).catch((error: NodeJS.ErrnoException) => {
      // A file that is itself a mount point, as in a container.
      if (error.code !== 'EBUSY') throw error;
      return writeInPlace(write, bytes);
    });
  });
}

/** Whether `twin` could be made so like the file that renaming it over the file loses nothing. */
async function makeTwin(file: string, old: Stats, twin: string): Promise<boolean> {
  const flags = copyFlags[process.platform];
  if (!flags || old.nlink > 1) return false;
  try {
    await promisify(execFile)('/bin/cp', [...flags, file, twin]);
    const { uid, gid } = await fs.stat(twin);
    return uid === old.uid && gid === old.gid;
  } catch {
    return false;
  }
}

async function writeInPlace({ file, saved }: Write, bytes: Uint8Array): Promise<void> {
  const old = await fs.readFile(file);
  await writeFileAtomic(saved, old, { mode: 0o600 });
  try {
    await fs.writeFile(file, bytes, { flush: true });
  } catch (error) {
    await fs.writeFile(file, old, { flush: true });
    await fs.rm(saved);
    throw error;
  }
  await fs.rm(saved);
}
