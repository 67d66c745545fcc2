import fs from 'node:fs/promises';
import path from 'node:path';
import { prompt } from '../platform/prompt-files.ts';
import { shorten } from './entries.ts';

/** Saves an output over `limit` characters to `file`, and returns its head and tail with that path. */
export async function spill(output: string, limit: number, file: string): Promise<string> {
  if (output.length <= limit) return output;
  const saved = await fs
    .mkdir(path.dirname(file), { recursive: true })
    .then(() => fs.writeFile(file, output, { mode: 0o600 }))
    .then(
      () => file,
      () => fs.rm(file, { force: true }).catch(() => undefined),
    );
  const lines = output.split('\n').length;
  return prompt('context', 'spilled', { text: shorten(output, limit), size: output.length, lines, file: saved });
}
