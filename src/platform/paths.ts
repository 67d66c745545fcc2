import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Problem } from '../protocol/problem.ts';

export interface Folders {
  /** The project, or one of its worktrees. */
  root: string;
  /** Sightline's data folder. */
  home: string;
}

const mostLinks = 40;

/** Where a path really leads, with `~` and every link resolved, even when its last parts do not exist yet. */
export function resolvePath(base: string, target: string, links = 0): string {
  const expanded = target.replace(/^~(?=$|[\\/])/, () => os.homedir());
  // Joined by hand: path.resolve would drop `link/..` before the link is followed.
  const joined = path.isAbsolute(expanded) ? expanded : `${base}${path.sep}${expanded}`;
  try {
    return fs.realpathSync.native(joined);
  } catch {
    const parent = path.dirname(joined);
    if (parent === joined) return joined;
    const folder = resolvePath(base, parent, links);
    const candidate = path.join(folder, path.basename(joined));
    const link = links < mostLinks ? readLink(candidate) : undefined;
    return link === undefined ? candidate : resolvePath(folder, link.replace(/^~/, './~'), links + 1);
  }
}

export function readLink(file: string): string | undefined {
  try {
    return fs.readlinkSync(file);
  } catch {
    return undefined;
  }
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** Relative with forward slashes inside the project, else absolute. */
export function displayPath(root: string, file: string): string {
  return isInside(root, file) ? path.relative(root, file).split(path.sep).join('/') || '.' : file;
}

/** Throws if the folder has gone. A write would otherwise recreate it, in the way of the real one. */
export function expectFolder(root: string): void {
  if (fs.existsSync(root)) return;
  throw new Problem(
    'project.gone',
    `${root} is gone: it was moved or deleted, or its drive is not connected. Put it back, and the session can go on.`,
  );
}

/** The real path of a folder that can be a project. */
export function projectRoot(folder: string): string {
  const root = resolvePath(process.cwd(), folder);
  const fault = !fs.existsSync(root) ? 'does not exist' : !fs.statSync(root).isDirectory() && 'is a file';
  if (fault) throw new Problem('project.missing', `${folder} ${fault}. Give the path of a project's folder.`);
  return root;
}

/** Makes the path in `local/PATH.gguf` absolute, so that the session finds it from any folder. Other names stay. */
export function withAbsolutePath(name: string, cwd: string): string {
  const file = /^local\/(.+\.gguf|.*[/\\].*)$/i.exec(name)?.[1];
  if (!file) return name;
  return `local/${/^~[/\\]/.test(file) ? path.join(os.homedir(), file.slice(1)) : path.resolve(cwd, file)}`;
}

/** Does not follow a link. Undefined when the file is missing or inaccessible. */
export function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Like `statsOf`, but follows a link. */
export function targetStatsOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

/** Empty when the folder is missing or out of reach. */
export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}
