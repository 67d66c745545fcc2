import fs from 'node:fs/promises';
import path from 'node:path';
import type { Workbench } from '../../agent/workbench.ts';
import { Problem } from '../../protocol/problem.ts';
import { isSecretPath } from '../../safety/secrets.ts';
import { canStore, statFile } from '../../workspace/checkpoints/files.ts';
import { decodeText } from '../../workspace/edits/file-text.ts';
import { isInside, resolvePath } from '../../workspace/paths.ts';

const mostCharacters = 1_000_000;

export async function viewFile({ root, home, secrets }: Workbench, name: string) {
  const refuse = (cause: string) => new Problem('file.refused', `${name} cannot be shown: ${cause}.`);
  const file = resolvePath(root, name.replace(/^~/, './~'));
  if (!isInside(root, file)) throw refuse('it is outside the project');
  // First, since it finds the links that make their targets secret.
  const redact = await secrets.redactor();
  if (isSecretPath(file, home)) throw refuse('it is a secret file');
  const stats = await statFile(file);
  if (!stats?.isFile()) throw refuse('there is no such file');
  if (!(await canStore(file, stats))) throw refuse('it is over 8 MB, or unreadable');
  const decoded = decodeText(await fs.readFile(file));
  if (!decoded) throw refuse('it is not text');
  const text = redact(decoded.text);
  return { text: text.slice(0, mostCharacters).toWellFormed(), truncated: text.length > mostCharacters };
}

/** A model wrote the names, so one outside the folder is never looked up. */
export async function existingFiles(root: string, names: string[]): Promise<string[]> {
  const isFile = async (file: string) => isInside(root, file) && (await fs.stat(file).catch(() => undefined))?.isFile();
  const found = await Promise.all(names.map((name) => isFile(path.resolve(root, name))));
  return names.filter((_name, position) => found[position]);
}
