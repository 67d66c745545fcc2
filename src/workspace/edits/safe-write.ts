// Replaces a file's content so that a crash loses nothing, and its links, owner and attributes are kept.
import { execFile } from 'node:child_process';
import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { resolvePath } from '../../platform/paths.ts';
import { type Write, withRecovery } from './unfinished-writes.ts';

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
 * Runs `act` only if the file still holds `expected`, or is still absent. It is synchronous, to leave another
 * program almost no time to save. If one does save to the file that `act` unlinks, its bytes are returned.
 */
function ifUnchanged(file: string, expected: Uint8Array | undefined, act: () => void): Buffer | undefined {
  const found = fs.lstatSync(file, { throwIfNoEntry: false });
  if (Boolean(found) !== Boolean(expected)) throw new SavedMeanwhile();
  if (!found || !expected) return void act();
  const [bytes, descriptor] = [fs.readFileSync(file), fs.openSync(file, 'r')];
  try {
    if (!bytes.equals(expected) || stampOf(fs.lstatSync(file)) !== stampOf(found)) throw new SavedMeanwhile();
    act();
    return stampOf(fs.fstatSync(descriptor)) === stampOf(found) ? undefined : fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** `act` replaces or deletes the file. If another program saves at that moment, its bytes are restored. */
async function replacing(file: string, expected: Uint8Array | undefined, act: () => void): Promise<void> {
  const saved = ifUnchanged(file, expected, act);
  if (!saved) return;
  await fs.promises.writeFile(file, saved);
  throw new SavedMeanwhile();
}

/** Throws SavedMeanwhile unless the file holds `expected`. */
export const removeSafely = (file: string, expected: Uint8Array) =>
  replacing(file, expected, () => fs.unlinkSync(file));

/**
 * Writes through links and creates missing folders. The bytes go to a temporary name that is renamed over the file.
 * Where that would lose a hard link, the owner or an attribute, they are written in place, and the old bytes wait
 * under `home`/recovery until the write is complete. Throws SavedMeanwhile unless the file holds `expected` to the
 * last moment, or stays absent when that is undefined.
 */
export async function writeSafely(target: string, expected: Uint8Array | undefined, bytes: Uint8Array, home: string) {
  const file = resolvePath(process.cwd(), target);
  const old = await fs.promises.stat(file).catch(() => undefined);
  await fs.promises.mkdir(path.dirname(file), { recursive: true });
  await withRecovery(home, file, async (write) => {
    const { temporary } = write;
    if (old && !(await makeTwin(file, old, temporary))) return writeInPlace(write, expected, bytes);
    await fs.promises.writeFile(temporary, bytes, { flush: true });
    // Writing clears the set-id bits.
    if (old) await fs.promises.chmod(temporary, old.mode);
    await replacing(file, expected, () => fs.renameSync(temporary, file)).catch((error: NodeJS.ErrnoException) => {
      // Renaming fails when the file is a mount point, as in a container.
      if (error.code !== 'EBUSY') throw error;
      return writeInPlace(write, expected, bytes);
    });
  });
}

/** Creates `twin` with the file's attributes. Returns whether renaming it over the file would lose nothing. */
async function makeTwin(file: string, old: Stats, twin: string): Promise<boolean> {
  const flags = copyFlags[process.platform];
  if (!flags || old.nlink > 1) return false;
  try {
    await promisify(execFile)('/bin/cp', [...flags, file, twin]);
    const { uid, gid } = await fs.promises.stat(twin);
    return uid === old.uid && gid === old.gid;
  } catch {
    return false;
  }
}

async function writeInPlace({ file, saved }: Write, old: Uint8Array | undefined, bytes: Uint8Array): Promise<void> {
  if (!old) throw new SavedMeanwhile();
  await writeFileAtomic(saved, Buffer.from(old), { mode: 0o600 });
  try {
    ifUnchanged(file, old, () => fs.writeFileSync(file, bytes, { flush: true }));
  } catch (error) {
    if (!(error instanceof SavedMeanwhile)) await fs.promises.writeFile(file, old, { flush: true });
    await fs.promises.rm(saved);
    throw error;
  }
  await fs.promises.rm(saved);
}
