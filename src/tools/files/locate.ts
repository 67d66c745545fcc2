// From a path as a model wrote it to a real file, or to an error that says what is there instead.
import { existsSync, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { displayPath, isInside, resolvePath } from '../../platform/paths.ts';
import { type PromptValues, prompt } from '../../platform/prompt-files.ts';
import { listFiles } from '../../workspace/files/ripgrep.ts';
import { type ToolContext, ToolError } from '../tool.ts';
import { respell } from './look-alikes.ts';

export interface Place {
  /** As the model wrote it, but with the real names in place of look-alikes and of the private /tmp. */
  given: string;
  real: string;
  /** As it is shown to the model and the user. */
  path: string;
}

/** An error worded by a section of prompts/files/errors.md, whose name is also the outcome. */
export const fileError = (section: string, values: PromptValues): ToolError =>
  new ToolError(prompt('files/errors', section, values), section.replaceAll('-', ' '));

const reservedOnWindows = /^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)/i;

type PathContext = Pick<ToolContext, 'root' | 'realPath'>;

/** A name that does not exist stands for the one real name that looks like it. */
export function locate(given: string, context: PathContext, platform = process.platform): Place {
  const meant = context.realPath?.(given) ?? given;
  const variable = /^\$\{?[A-Z][A-Z\d_]*\}?(?=\/)/.exec(meant)?.[0];
  if (variable && !existsSync(path.join(context.root, variable))) throw fileError('unknown-variable', { variable });
  return locateExactly(respell(context.root, meant), context, platform);
}

export function locateExactly(given: string, { root }: PathContext, platform = process.platform): Place {
  const reserved = platform === 'win32' && given.split(/[\\/]/).some((part) => reservedOnWindows.test(part));
  if (reserved || given.includes('\0')) throw fileError('invalid-path', { path: JSON.stringify(given), reserved });
  const real = resolvePath(root, given);
  return { given, real, path: displayPath(root, real) };
}

/** Runs file operations, and words the system's refusals for the model. */
export async function withFileErrors<Result>(place: Place, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? fileError('not-accessible', { ...place, cause: message.split(',')[0] }) : error;
  }
}

/** Returns undefined when nothing is there. Refuses all but files and folders, since opening others could block. */
export async function inspect(place: Place): Promise<Stats | undefined> {
  const stats = await withFileErrors(place, () =>
    fs.stat(place.real).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
      return undefined;
    }),
  );
  if (stats && !stats.isFile() && !stats.isDirectory()) throw fileError('not-a-file', { ...place });
  return stats;
}

/** Names the project's files that the model may have meant. */
export async function notFound(place: Place, { root, signal }: ToolContext): Promise<ToolError> {
  const name = path.basename(place.real).toLowerCase();
  const near: { path: string; distance: number }[] = [];
  let looked = 0;
  for await (const file of isInside(root, place.real) ? listFiles(root, signal) : []) {
    const other = path.basename(file).toLowerCase();
    if (path.parse(other).name === path.parse(name).name || distance(name, other) <= Math.min(2, name.length / 4)) {
      near.push({ path: displayPath(root, file), distance: distance(file, place.real) });
    }
    if (++looked === 50_000) break;
  }
  const nearest = near.sort((a, b) => a.distance - b.distance).slice(0, 3);
  return fileError('not-found', { ...place, near: nearest.map((file) => file.path).join(', ') });
}

/** Throws if the path now leads elsewhere, as when a link was put in the way after the policy judged it. */
export function checkUnmoved(place: Place, context: ToolContext): void {
  if (locateExactly(place.given, context).real !== place.real) throw fileError('changed-since-read', { ...place });
}
