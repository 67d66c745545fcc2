// A file as a checkpoint sees it: bytes and a mode. A link is its own text, and is never followed.
import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { isInside } from '../../platform/paths.ts';
import { removeSafely, SavedMeanwhile, writeSafely } from '../edits/safe-write.ts';

export interface Content {
  mode: number;
  bytes: Buffer;
}

export const linkMode = 0o120000;
/** The same limit as the file tools have. */
export const largestFile = 8 * 1024 * 1024;

export const modeOf = (stats: Stats): number => (stats.isSymbolicLink() ? linkMode : stats.mode);

export const sameContent = (a?: Content, b?: Content): boolean =>
  a && b ? a.mode === b.mode && a.bytes.equals(b.bytes) : a === b;

const isRealFolder = async (folder: string): Promise<boolean> =>
  (await fs.realpath(folder).catch(() => undefined)) === folder;

/** Undefined unless a file or a link is there, and is reached through no link. */
export async function statFile(file: string): Promise<Stats | undefined> {
  const stats = await fs.lstat(file).catch(() => undefined);
  return (stats?.isFile() || stats?.isSymbolicLink()) && (await isRealFolder(path.dirname(file))) ? stats : undefined;
}

export async function canStore(file: string, stats: Stats): Promise<boolean> {
  if (stats.isSymbolicLink()) return true;
  if (stats.size > largestFile) return false;
  if (stats.uid === process.getuid?.() && stats.mode & 0o400) return true;
  return fs.access(file, fs.constants.R_OK).then(
    () => true,
    () => false,
  );
}

export async function readContent(file: string, stats: Stats): Promise<Content> {
  const bytes = await (stats.isSymbolicLink() ? fs.readlink(file, 'buffer') : fs.readFile(file));
  return { mode: modeOf(stats), bytes };
}

/** Also removes the folders under `root` that become empty. */
export async function removeFile(root: string, file: string, expected?: Content): Promise<void> {
  await (expected && expected.mode !== linkMode ? removeSafely(file, expected.bytes) : fs.unlink(file));
  for (let folder = path.dirname(file); folder !== root && isInside(root, folder); folder = path.dirname(folder)) {
    if (await fs.rmdir(folder).catch(() => 'not empty')) return;
  }
}

async function makeRealFolder(folder: string): Promise<void> {
  if (await isRealFolder(folder)) return;
  await makeRealFolder(path.dirname(folder));
  await fs.mkdir(folder);
}

/** `expected` is what the file held when it was last looked at. A save since then is not written over. */
export async function writeContent(
  file: string,
  expected: Content | undefined,
  { mode, bytes }: Content,
  home: string,
) {
  await makeRealFolder(path.dirname(file));
  const old = await fs.lstat(file).catch(() => undefined);
  if (old?.isFile() && !expected) throw new SavedMeanwhile();
  if (old?.isDirectory()) await fs.rmdir(file);
  else if (old && (mode === linkMode || !old.isFile())) await fs.unlink(file);
  if (mode === linkMode) return fs.symlink(bytes, file);
  if (old?.isFile()) {
    if (!(old.mode & 0o200)) await fs.chmod(file, old.mode | 0o200);
    await writeSafely(file, expected?.bytes, bytes, home);
  } else await fs.writeFile(file, bytes, { mode, flag: 'wx' });
  await fs.chmod(file, mode);
}
