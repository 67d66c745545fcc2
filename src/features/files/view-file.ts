import fs from 'node:fs/promises';
import path from 'node:path';
import type { Workdir } from '../../agent/session/workdir.ts';
import { imageType } from '../../platform/images.ts';
import { isInside, resolvePath } from '../../platform/paths.ts';
import { Problem } from '../../protocol/problem.ts';
import { isSecretPath } from '../../safety/secrets/secret-files.ts';
import { canStore, largestFile, statFile } from '../../workspace/checkpoints/files.ts';
import { decodeText } from '../../workspace/edits/file-text.ts';

const mostCharacters = 1_000_000;

/** Where a name really leads, or undefined if that is outside the folder. */
export function placeInside(root: string, name: string): string | undefined {
  const place = resolvePath(root, name.replace(/^~/, './~'));
  return isInside(root, place) ? place : undefined;
}

export async function viewFile({ root, home, secrets }: Workdir, name: string) {
  const refuse = (cause: string) => new Problem('file.refused', `${name} cannot be shown: ${cause}.`);
  const file = placeInside(root, name);
  if (!file) throw refuse('it is outside the project');
  // This must precede `isSecretPath`, since it finds the links that make their targets secret.
  const redact = await secrets.redactor();
  if (isSecretPath(file, home)) throw refuse('it is a secret file. Open it in your editor');
  const stats = await statFile(file);
  if (!stats?.isFile()) throw refuse('there is no such file');
  if (stats.size > largestFile) throw refuse('it is over 8 MB. Open it in your editor');
  if (!(await canStore(file, stats))) throw refuse('there is no permission to read it');
  const bytes = await fs.readFile(file);
  const decoded = decodeText(bytes);
  if (!decoded) {
    const mediaType = imageType(bytes);
    if (!mediaType) throw refuse('it is not text, nor a PNG, JPEG, GIF or WebP image');
    return { text: '', truncated: false, image: `data:${mediaType};base64,${bytes.toString('base64')}` };
  }
  const text = redact(decoded.text);
  return {
    text: text.slice(0, mostCharacters).toWellFormed(),
    truncated: text.length > mostCharacters,
    ...(text !== decoded.text && { redacted: true }),
    ...(!text.isWellFormed() && { garbled: true }),
  };
}

/** A model wrote the names, so one outside the folder is never looked up. */
export async function existingFiles(root: string, names: string[]): Promise<string[]> {
  const isFile = async (file: string) => isInside(root, file) && (await fs.stat(file).catch(() => undefined))?.isFile();
  const found = await Promise.all(names.map((name) => isFile(path.resolve(root, name))));
  return names.filter((_name, position) => found[position]);
}
