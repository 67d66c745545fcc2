// Adding a memory or a pin to the project's instruction file.
import fs from 'node:fs';
import path from 'node:path';
import type { Workdir } from '../../agent/session/workdir.ts';
import { instructionsIn } from '../../extensions/places.ts';
import { readTextFile } from '../../platform/json-file.ts';
import { isInside, resolvePath } from '../../platform/paths.ts';
import { topOf } from '../../platform/repository.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { holdOf } from '../../safety/held-files/hold.ts';

/** The file that the project uses already. A new AGENTS.md would split its instructions, or hide a .cursorrules. */
export const instructionFileOf = ({ root, home }: Workdir): string =>
  instructionsIn(root, home).find((place) => !place.path.endsWith('.local.md'))?.path ?? path.join(root, 'AGENTS.md');

/** Appends the text as an item of a list, with the file's own line endings, unless the file has that item. */
export async function addInstruction(workdir: Workdir, file: string, text: string): Promise<void> {
  const real = resolvePath('/', file);
  if (!isInside(topOf(workdir.root), real))
    throw new Problem(
      'file.outside',
      `${file} is a link to ${real}, outside the project. Add the line there yourself.`,
    );
  const before = readTextFile(file) ?? '';
  const newline = before.includes('\r\n') ? '\r\n' : '\n';
  const line = `- ${text.replace(/\r?\n/g, `${newline}  `)}${newline}`;
  if (`\n${before}${newline}`.includes(`\n${line}`)) return;
  const added = `${/(?:^|\n)$/.test(before) ? '' : newline}${line}`;
  await holdOf(workdir).approved([real], () =>
    fs.promises.appendFile(file, added).catch((error) => {
      throw new Problem('file.unwritable', `${file} cannot be written: ${causeOf(error, 'it')}.`);
    }),
  );
}
