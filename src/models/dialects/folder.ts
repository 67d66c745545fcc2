// One dialect folder as it is on disk: an optional manifest and any number of Markdown parts.

import path from 'node:path';
import { z } from 'zod';
import { causeOf, Problem } from '../../protocol/problem.ts';
import type { SeenFiles } from '../../safety/held-files/seen-files.ts';
import { isPattern } from './patterns.ts';

const manifestSchema = z
  .strictObject({
    description: z.string(),
    extends: z.string().min(1).toLowerCase(),
    models: z.array(z.string().refine(isPattern, 'expected words such as "qwen3*", or a size such as "<=14b"')),
    tools: z.enum(['edit', 'patch', 'minimal']),
    narration: z.enum(['channel', 'text', 'intent']),
    encoding: z.enum(['native', 'text']),
  })
  .partial();
export type Manifest = z.infer<typeof manifestSchema>;

export interface PromptPart {
  file: string;
  template: string;
}

export interface DialectFolder {
  name: string;
  path: string;
  manifestFile: string;
  manifest: Manifest;
  /** By file name, in lower case and without `.md`. */
  parts: Map<string, PromptPart>;
}

/** Visible entries, sorted. A file, or a folder that does not exist, has none. */
function entriesOf(folder: string, seen: SeenFiles): string[] {
  try {
    return seen
      .list(folder)
      .filter((name) => !name.startsWith('.'))
      .sort();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return [];
    throw new Problem('file.unreadable', `${folder} cannot be read: ${causeOf(error, 'it')}.`);
  }
}

export const dialectFoldersIn = (place: string, seen: SeenFiles): string[] =>
  entriesOf(place, seen)
    .map((name) => path.join(place, name))
    .filter((entry) => seen.stats(entry)?.isDirectory());

export function readDialectFolder(folder: string, seen: SeenFiles): DialectFolder {
  const parts = new Map<string, PromptPart>();
  for (const entry of entriesOf(folder, seen).filter((name) => /\.md$/i.test(name))) {
    const file = path.join(folder, entry);
    // A cloned project could otherwise link a part to a secret file, and so send that file to the model.
    if (seen.isLink(file) || !seen.stats(file)?.isFile()) {
      throw new Problem(
        'dialect.invalid',
        `${file} is not a plain file. Copy its text there, or link the whole folder.`,
      );
    }
    const template = `${(seen.text(file) ?? '').replace(/\r\n?/g, '\n').trim()}\n`;
    parts.set(entry.slice(0, -'.md'.length).toLowerCase(), { file, template });
  }
  const manifestFile = path.join(folder, 'dialect.json');
  const manifest = seen.json(manifestFile, manifestSchema);
  if (!manifest && parts.size === 0) {
    throw new Problem('dialect.invalid', `${folder} is not a dialect. Add a dialect.json, prompt.md or coaching.md.`);
  }
  return { name: path.basename(folder).toLowerCase(), path: folder, manifestFile, manifest: manifest ?? {}, parts };
}
