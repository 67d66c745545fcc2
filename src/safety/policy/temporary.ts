// Temporary folders, and where a sandboxed command's /tmp really is.
import os from 'node:os';
import path from 'node:path';
import { displayPath, isInside, resolvePath } from '../../platform/paths.ts';

export interface Ground {
  /** The real path of the folder in which the session works. */
  root: string;
  /** The real path of the project's private temporary folder, which sandboxed commands see as /tmp. */
  scratch?: string;
}

export const isInScratch = (file: string, { scratch }: Ground): boolean =>
  scratch !== undefined && isInside(scratch, file);

/** Whether a path is in a temporary folder, where any command may write. */
export function isTemporary(file: string, ground: Ground): boolean {
  if (isInScratch(file, ground)) return true;
  const kept = [ground.root, resolvePath('/', os.homedir())];
  if (kept.some((folder) => isInside(folder, file) || isInside(file, folder))) return false;
  return [os.tmpdir(), '/tmp']
    .map((folder) => resolvePath('/', folder))
    .some((folder) => file !== folder && isInside(folder, file));
}

/** The real path of what a sandboxed command means by a path in /tmp, or undefined for any other path. */
export function inPrivateTemp(file: string, ground: Ground): string | undefined {
  const temp = resolvePath('/', '/tmp');
  if (!ground.scratch || isInScratch(file, ground) || !isInside(temp, file) || !isTemporary(file, ground))
    return undefined;
  return resolvePath(ground.scratch, path.relative(temp, file));
}

/** A real path as the model and the user know it. */
export const shownPath = (file: string, { root, scratch }: Ground): string =>
  scratch && isInside(scratch, file) ? path.posix.join('/tmp', displayPath(scratch, file)) : displayPath(root, file);
