// A PDF's text, by page. The range counts pages.
import type { PromptValues } from '../../platform/prompt-files.ts';
import { OnDemandWorker } from '../../platform/workers.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { counted } from '../../protocol/text/figures.ts';
import { ToolError } from '../tool.ts';
import { ok, type Range, say } from './lines.ts';
import type { PdfApi, PdfTask, PdfText } from './pdf.entry.ts';

const mostPages = 100;
const deadline = 30_000;

/** A file is a PDF if it starts like one. A `.pdf` file may also have lost its header, or have bytes before it. */
export function isPdf(file: string, head: Buffer): boolean {
  const at = head.subarray(0, 1024).indexOf('%PDF-');
  return at === 0 || (/\.pdf$/i.test(file) && (at > 0 || head.includes(0)));
}

async function extract(task: PdfTask, facts: PromptValues, stop: AbortSignal): Promise<PdfText> {
  // Its output is held back, since a warning from the library would land among the events of `--json`.
  const limits = { stdout: true, stderr: true, resourceLimits: { maxOldGenerationSizeMb: 512 } };
  const worker = new OnDemandWorker<PdfApi>('pdf', limits);
  const overrun = AbortSignal.timeout(deadline);
  try {
    return await worker.ask((pdf) => pdf.extract(task), AbortSignal.any([stop, overrun]));
  } catch (error) {
    stop.throwIfAborted();
    if (!overrun.aborted && (error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new ToolError(say('pdf-heavy', facts), 'too heavy');
  }
}

export async function readPdf(
  bytes: Uint8Array,
  range: Range,
  facts: PromptValues,
  room: number,
  signal: AbortSignal,
): Promise<ToolResult> {
  const first = range.offset || 1;
  const count = Math.min(range.limit ?? mostPages, mostPages);
  const found = await extract({ bytes, first, count, room }, facts, signal);
  if ('fault' in found) throw new ToolError(say(`pdf-${found.fault}`, { ...facts, ...found }), `${found.fault} PDF`);
  const { total, pages } = found;
  if (pages.length === 0) throw new ToolError(say('pdf-past-end', { ...facts, first, total }), 'past the end');
  if (pages.every((text) => text === null)) {
    throw new ToolError(say('pdf-damaged', { ...facts, page: first }), 'damaged PDF');
  }

  const blank = pages.every((text) => text === '');
  const sections = pages.map((text, i) => say('pdf-page', { page: first + i, total, text, damaged: text === null }));
  const fitting = sections.filter((section, i) => {
    room -= section.length + 1;
    return room >= 0 || i === 0;
  });
  const last = first + (blank ? pages : fitting).length - 1;
  const whole = first === 1 && last === total;
  const shown = blank ? [say('pdf-scanned', { ...facts, first, last, total })] : fitting;
  if (last < total) shown.push(say('pdf-more', { next: last + 1 }));
  const part = first === last ? `page ${first}` : `pages ${first}–${last}`;
  return ok(shown.join('\n'), blank ? 'no text' : whole ? counted(total, 'page') : part);
}
