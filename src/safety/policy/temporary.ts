// Temporary folders, and where a sandboxed command's /tmp really is.
import os from 'node:os';
import path from 'node:path';
import { displayPath, isInside, resolvePath } from '../../platform/paths.ts';

export interface WorkFolders {
  /** The real path of the folder in which the session works. */
  root: string;
  /** The real path of the project's private temporary folder, which sandboxed commands see as /tmp. */
  scratch?: string;
}

export const isInScratch = (file: string, { scratch }: WorkFolders): boolean =>
  scratch !== undefined && isInside(scratch, file);

/** Whether a path is in a temporary folder, where any command may write. */
export function isTemporary(file: string, folders: WorkFolders): boolean {
  if (isInScratch(file, folders)) return true;
  const kept = [folders.root, resolvePath('/', os.homedir())];
  if (kept.some((folder) => isInside(folder, file) || isInside(file, folder))) return false;
  return [os.tmpdir(), '/tmp']
    .map((folder) => resolvePath('/', folder))
    .some((folder) => file !== folder && isInside(folder, file));
}

/** The real path of what a sandboxed command means by a path in /tmp, or undefined for any other path. */
export function inPrivateTemp(file: string, folders: WorkFolders): string | undefined {
  const temp = resolvePath('/', '/tmp');
  if (!folders.scratch || isInScratch(file, folders) || !isInside(temp, file) || !isTemporary(file, folders))
    return undefined;
  return resolvePath(folders.scratch, path.relative(temp, file));
}

export const shownPath = (file: string, { root, scratch }: WorkFolders): string =>
  scratch && isInside(scratch, file) ? path.posix.join('/tmp', displayPath(scratch, file)) : displayPath(root, file);
