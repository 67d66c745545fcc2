import os from 'node:os';
import path from 'node:path';
import { parsePatch } from 'diff';
import { z } from 'zod';
import type { FileDiff, Hunk } from '../../../protocol/events/diff.ts';
import { parseObject } from '../../../protocol/text/parse-object.ts';
import type { Call, Part, Said } from './format.ts';

export const optionalText = z.string().nullish().catch(undefined);
export const count = z.number().catch(0);
export const fields = z.record(z.string(), z.unknown());

const block = z.looseObject({ type: z.string(), text: optionalText });
export type Block = z.infer<typeof block>;

export const blocks = z.union([z.string().transform((text): Block[] => [{ type: 'text', text }]), z.array(block)]);

const dataUrl = z
  .string()
  .startsWith('data:')
  .transform((url) => url.slice(url.indexOf(',') + 1));

const image = z.union([
  z.object({ source: z.object({ data: z.string() }) }).transform(({ source }) => source.data),
  z.object({ data: z.string() }).transform(({ data }) => data),
  z.object({ image_url: dataUrl }).transform(({ image_url }) => image_url),
  z.object({ imageUrl: z.object({ url: dataUrl }) }).transform(({ imageUrl }) => imageUrl.url),
]);

export function said(content: Block[]): Said {
  return {
    text: content.flatMap(({ text }) => text || []).join('\n'),
    images: content.flatMap((piece) => (piece.type.includes('image') ? (image.safeParse(piece).data ?? []) : [])),
  };
}

/** Signed reasoning belongs to the provider that signed it, so only the fact that there was some is kept. */
export const reasoning = (text: unknown, signature: unknown): Part => ({
  type: 'reasoning',
  text: typeof text === 'string' && !signature ? text : '',
});

export function call(id: unknown, name: unknown, input: unknown): Call {
  return {
    type: 'call',
    id: z.string().parse(id),
    name: z.string().parse(name),
    input: typeof input === 'string' ? (parseObject(input) ?? input) : fields.catch({}).parse(input),
  };
}

export function diffOf(file: string, change: FileDiff['change'], hunks: Hunk[]): FileDiff {
  const signed = (sign: string) => hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith(sign)).length;
  return { path: file, change, hunks, added: signed('+'), removed: signed('-') };
}

/** A patch that cannot be read costs the call its diff, and no more. */
export function patchDiff(file: string, patch: string): FileDiff[] {
  try {
    return parsePatch(patch).map(({ hunks }) => diffOf(file, 'modified', hunks));
  } catch {
    return [];
  }
}

export function wholeFileDiff(file: string, change: 'added' | 'deleted', text: string): FileDiff {
  const sign = change === 'added' ? '+' : '-';
  const lines = text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => sign + line);
  const [oldLines, newLines] = change === 'added' ? [0, lines.length] : [lines.length, 0];
  return diffOf(file, change, [{ oldStart: 1, oldLines, newStart: 1, newLines, lines }]);
}

export const agentHome = (variable: string, name: string): string =>
  process.env[variable] || path.join(os.homedir(), name);
