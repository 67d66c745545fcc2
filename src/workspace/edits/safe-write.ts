// Replaces a file's content so that a crash loses nothing and the file itself stays what it was.
import { execFile } from 'node:child_process';
import {
  closeSync,
  fstatSync,
  lstatSync,
  openSync,
  readFileSync,
  renameSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { resolvePath } from '../../platform/paths.ts';
import { noted, type Write } from './unfinished-writes.ts';

/** Node cannot read extended attributes or access lists, so cp carries them over. */
const copyFlags: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ['--attributes-only', '--preserve=mode,ownership,xattr'],
  darwin: ['-p'],
};

/** The file is no longer what the writer had seen, and has been left as it is. */
export class SavedMeanwhile extends Error {
  constructor() {
    super('it was saved just now');
  }
}

const stampOf = ({ ino, size, mtimeMs }: Stats) => `${ino} ${size} ${mtimeMs}`;

/**
 * Does `act` only if the file still holds `expected`, or is still absent. Nothing here awaits, so that a save has only
 * microseconds to come between. Returns what a save then wrote to the file that `act` has taken away, if one did.
 */
function ifUnchanged(file: string, expected: Uint8Array | undefined, act: () => void): Buffer | undefined {
  const found = lstatSync(file, { throwIfNoEntry: false });
  if (Boolean(found) !== Boolean(expected)) throw new SavedMeanwhile();
  if (!found || !expected) return void act();
  const [reading, watching] = [readFileSync(file), openSync(file, 'r')];
  try {
    if (!reading.equals(expected) || stampOf(lstatSync(file)) !== stampOf(found)) throw new SavedMeanwhile();
    act();
    return stampOf(fstatSync(watching)) === stampOf(found) ? undefined : readFileSync(watching);
  } finally {
    closeSync(watching);
  }
}

/** Takes the file away with `act`, and puts back a save that this would have lost. */
async function replacing(file: string, expected: Uint8Array | undefined, act: () => void): Promise<void> {
  const saved = ifUnchanged(file, expected, act);
  if (!saved) return;
  await fs.writeFile(file, saved);
  throw new SavedMeanwhile();
}

/** Throws SavedMeanwhile unless the file holds `expected`. */
export const removeSafely = (file: string, expected: Uint8Array) => replacing(file, expected, () => unlinkSync(file));

/**
 * Writes through links and creates missing folders. The bytes go to a temporary name that is renamed over the file.
 * Where that would lose a hard link, the owner or an attribute, they are written in place, and the old bytes wait
 * under `home`/recovery until the write is complete. Throws SavedMeanwhile unless the file holds `expected` to the
 * last moment, or stays absent when that is undefined.
 */
export async function writeSafely(target: string, expected: Uint8Array | undefined, bytes: Uint8Array, home: string) {
  const file = resolvePath(process.cwd(), target);
  const old = await fs.stat(file).catch(() => undefined);
  await fs.mkdir(path.dirname(file), { recursive: true });
  await noted(home, file, async (write) => {
    const { temporary } = write;
    if (old && !(await makeTwin(file, old, temporary))) return writeInPlace(write, expected, bytes);
    await fs.writeFile(temporary, bytes, { flush: true });
    // Writing clears the set-id bits.
    if (old) await fs.chmod(temporary, old.mode);
    await replacing(file, expected, () => renameSync(temporary, file)).catch((error: NodeJS.ErrnoException) => {
      // A file that is itself a mount point, as in a container.
      if (error.code !== 'EBUSY') throw error;
      return writeInPlace(write, expected, bytes);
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

async function writeInPlace({ file, saved }: Write, old: Uint8Array | undefined, bytes: Uint8Array): Promise<void> {
  if (!old) throw new SavedMeanwhile();
  await writeFileAtomic(saved, Buffer.from(old), { mode: 0o600 });
  try {
    ifUnchanged(file, old, () => writeFileSync(file, bytes, { flush: true }));
  } catch (error) {
    if (!(error instanceof SavedMeanwhile)) await fs.writeFile(file, old, { flush: true });
    await fs.rm(saved);
    throw error;
  }
  await fs.rm(saved);
}
