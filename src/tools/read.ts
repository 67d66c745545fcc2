import { isUtf8 } from 'node:buffer';
import fs from 'node:fs/promises';
import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { imageType, prepareImage } from '../platform/images.ts';
import { isInside, resolvePath } from '../platform/paths.ts';
import type { PromptValues } from '../platform/prompt-files.ts';
import type { ToolResult } from '../protocol/events/events.ts';
import { Problem } from '../protocol/problem.ts';
import { counted } from '../protocol/text/figures.ts';
import { match } from '../workspace/edits/analysis.ts';
import { contentHash, declaredEncoding } from '../workspace/edits/file-text.ts';
import { isNotebook } from '../workspace/notebooks/cells.ts';
import { largestEditable } from './files/changes.ts';
import { checkUnmoved, inspect, locate, notFound, type Place, withFileErrors } from './files/locate.ts';
import { ok, type Range, readLines, say } from './read/lines.ts';
import { isPdf, readPdf } from './read/pdf.ts';
import { defineTool, roomIn, type ToolContext, ToolError } from './tool.ts';

const mostEntries = 200;
const largestImage = 50 * 1024 * 1024;
/** A PDF or a notebook is loaded whole, so its size is limited. */
const largestDocument = 100 * 1024 * 1024;

const schema = z.object({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().min(1).optional() });

export const readTool = defineTool({
  name: 'read',
  schema,
  access: 'read',
  prepare({ path, ...range }, context) {
    const place = locate(path, context);
    return {
      action: { type: 'read', paths: [place.real] },
      run: () => withFileErrors(place, () => read(place, range, context)),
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
  const room = roomIn(context);
  if (isPdf(place.real, head)) {
    if (size > largestDocument) throw new ToolError(say('pdf-huge', facts), 'too large');
    return { ...(await readPdf(whole ?? (await file.readFile()), range, facts, room, context.signal)), ...seen };
  }
  const encoding = declaredEncoding(head);
  if (encoding === 'utf-8' && head.includes(0)) return { ...ok(say('binary', facts), 'binary'), ...seen };

  const warnings = whole && encoding === 'utf-8' && !isUtf8(whole) ? [say('not-utf8', facts)] : [];
  if (isNotebook(place.real) && size > 0 && size <= largestDocument) {
    const json = new TextDecoder(encoding).decode(whole ?? (await file.readFile()));
    const notebook = await readNotebook(json, range, facts, room);
    if (notebook) return { ...notebook, ...seen };
    warnings.push(say('not-a-notebook', facts));
  }
  const chunks = whole ? slices(whole) : file.createReadStream({ start: 0, signal: context.signal, autoClose: false });
  // A saved output is read to get what was cut from it, so nothing of it may be cut again.
  const wrap = isInside(resolvePath(context.home, 'outputs'), place.real);
  const result = await readLines(decoded(chunks, encoding), range, facts, { room, countAll: Boolean(whole), wrap });
  return { ...result, output: [result.output, ...warnings].join('\n'), ...seen };
}

async function* slices(bytes: Uint8Array) {
  for (let at = 0; at < bytes.length; at += 65_536) yield await setImmediate(bytes.subarray(at, at + 65_536));
}

async function* decoded(chunks: AsyncIterable<Uint8Array>, encoding: string) {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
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

/** Returns undefined when the text is not a valid notebook. */
async function readNotebook(
  json: string,
  range: Range,
  facts: PromptValues,
  room: number,
): Promise<ToolResult | undefined> {
  const view = await match('viewNotebook', json);
  if (!view) return undefined;
  const cells = counted(view.cells, 'cell');
  const heading = say('notebook', { cells });
  if (view.cells === 0) return ok(heading, cells);
  const layout = { room: room - heading.length, countAll: true, asides: view.outputs };
  const { output, outcome } = await readLines(Readable.from([view.text]), range, facts, layout);
  return ok(`${heading}\n${output}`, outcome.startsWith('lines') ? outcome : cells);
}
