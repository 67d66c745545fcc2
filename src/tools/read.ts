import { isUtf8 } from 'node:buffer';
import fs from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { counted } from '../protocol/counted.ts';
import type { ToolResult } from '../protocol/events.ts';
import { Problem } from '../protocol/problem.ts';
import { contentHash, declaredEncoding } from '../workspace/edits/file-text.ts';
import { imageType, prepareImage } from '../workspace/images.ts';
import { type PromptValues, prompt } from '../workspace/prompt-files.ts';
import { splitRecords } from '../workspace/records.ts';
import { largestEditable } from './files/changes.ts';
import { mostCharacters } from './files/listing.ts';
import { checkUnmoved, inspect, locate, notFound, type Place, touching } from './files/locate.ts';
import { defineTool, type ToolContext, ToolError } from './tool.ts';

const mostLines = 2000;
const longestLine = 2000;
/** For the lines that say how to go on. */
const closingRoom = 400;
const mostEntries = 200;
const largestImage = 50 * 1024 * 1024;

const schema = z.object({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().min(1).optional() });
type Range = Omit<z.infer<typeof schema>, 'path'>;

const say = (section: string, values: PromptValues) => prompt('tools/read', section, values);
const ok = (output: string, outcome: string): ToolResult => ({ status: 'ok', output, outcome });

export const readTool = defineTool({
  name: 'read',
  schema,
  access: 'read',
  subject: ({ path }) => path ?? '',
  prepare({ path, ...range }, context) {
    const place = locate(path, context);
    return {
      action: { type: 'read', paths: [place.real] },
      run: () => touching(place, () => read(place, range, context)),
    };
  },
});

async function read(place: Place, range: Range, context: ToolContext): Promise<ToolResult> {
  checkUnmoved(place, context);
  const stats = await inspect(place);
  if (!stats) throw await notFound(place, context);
  if (stats.isDirectory()) return readFolder(place);
  const file = await fs.open(place.real);
  return readFile(file, stats.size, place, range, context).finally(() => file.close());
}

async function readFile(file: fs.FileHandle, size: number, place: Place, range: Range, context: ToolContext) {
  // What is shown and what is hashed come from one reading. A file too large to edit is streamed, and needs no hash.
  const whole = size <= largestEditable ? await file.readFile() : undefined;
  const head = whole ?? (await file.read({ position: 0 })).buffer;
  const seen = whole && { seen: { [place.real]: contentHash(whole) } };
  const facts = { ...place, size: size.toLocaleString('en') };

  if (imageType(head)) {
    if (!context.vision) return { ...ok(say('no-vision', facts), 'image, not shown'), ...seen };
    if (size > largestImage) throw new ToolError(say('huge-image', facts), 'too large');
    return { ...(await readImage(place, whole ?? (await file.readFile()), context)), ...seen };
  }
  const encoding = declaredEncoding(head);
  if (encoding === 'utf-8' && head.includes(0)) return { ...ok(say('binary', facts), 'binary'), ...seen };

  const chunks = whole ? slices(whole) : file.createReadStream({ start: 0, signal: context.signal, autoClose: false });
  const result = await readLines(decoded(chunks, encoding), range, facts, whole !== undefined, context.outputLimit);
  const warning = whole && encoding === 'utf-8' && !isUtf8(whole) ? `\n${say('not-utf8', facts)}` : '';
  return { ...result, output: result.output + warning, ...seen };
}

async function* slices(bytes: Uint8Array) {
  for (let at = 0; at < bytes.length; at += 65_536) yield await setImmediate(bytes.subarray(at, at + 65_536));
}

async function* decoded(chunks: AsyncIterable<Uint8Array>, encoding: string) {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

async function readLines(
  text: AsyncIterable<string>,
  range: Range,
  facts: PromptValues,
  countAll: boolean,
  outputLimit: number,
) {
  const first = range.offset || 1;
  const limit = Math.min(range.limit ?? mostLines, mostLines);
  const rows: string[] = [];
  // Within the limit, a read is never spilled to a file that would have to be read in turn.
  let room = Math.max(Math.min(mostCharacters, outputLimit - closingRoom), 2 * longestLine);
  let total = 0;
  for await (const lines of splitRecords(text, '\n', longestLine)) {
    for (const { text, length } of lines) {
      if (++total < first || rows.length === limit || room < 0) continue;
      const cut = length > text.length ? say('cut', { more: length - text.length }) : '';
      const row = `${total}\t${text.replace(/\r$/, '').toWellFormed()}${cut}`;
      room -= row.length + 1;
      if (room >= 0) rows.push(row);
    }
    if (!countAll && total >= first + rows.length) break;
  }
  if (total === 0) return ok(say('empty', facts), 'empty');
  if (rows.length === 0) throw new ToolError(say('past-end', { ...facts, first, total }), 'past the end');
  const last = first + rows.length - 1;
  if (last < total) rows.push(say('more', { ...facts, first, last, next: last + 1, total: countAll && total }));
  return ok(rows.join('\n'), first === 1 && last === total ? counted(total, 'line') : `lines ${first}–${last}`);
}

async function readImage(place: Place, bytes: Uint8Array, context: ToolContext): Promise<ToolResult> {
  const image = await prepareImage(bytes).catch((error) => {
    throw error instanceof Problem ? new ToolError(`${place.path}: ${error.message}`, 'damaged image') : error;
  });
  const images = [context.storeImage(image.bytes, image.mediaType)];
  return { ...ok(say('image', { ...place, converted: image.bytes !== bytes }), 'image'), images };
}

async function readFolder(place: Place): Promise<ToolResult> {
  const entries = await fs.readdir(place.real, { withFileTypes: true });
  const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort();
  const values = { ...place, names: names.slice(0, mostEntries), more: Math.max(0, names.length - mostEntries) };
  return ok(say('folder', values), counted(names.length, 'entry', 'entries'));
}
