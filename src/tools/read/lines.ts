// A range of a text as numbered lines, within the size of one result.
import { type PromptValues, prompt } from '../../platform/prompt-files.ts';
import { splitRecords } from '../../platform/records.ts';
import type { ToolResult } from '../../protocol/events/events.ts';
import { counted } from '../../protocol/text/figures.ts';
import { ToolError } from '../tool.ts';

const mostLines = 2000;
const longestLine = 2000;
/** This many characters are reserved for a line's number and for the note that it was cut. */
const rowFraming = 60;

export interface Range {
  offset?: number;
  limit?: number;
}

interface LineOptions {
  /** In characters. */
  room: number;
  /** Whether to read on past the range, so as to say how many lines there are. */
  countAll: boolean;
  /** Whether a long line goes on in the next one, instead of being cut. */
  wrap?: boolean;
  /** Unnumbered text, by the line that it follows. */
  asides?: Map<number, string>;
}

export const say = (section: string, values: PromptValues): string => prompt('tools/read', section, values);
export const ok = (output: string, outcome: string): ToolResult => ({ status: 'ok', output, outcome });

async function* wrapped(chunks: AsyncIterable<string>, width: number) {
  let column = 0;
  for await (const chunk of chunks) {
    let text = '';
    for (const character of chunk) {
      if (character !== '\n' && column + character.length > width) [text, column] = [`${text}\n`, 0];
      column = character === '\n' ? 0 : column + character.length;
      text += character;
    }
    yield text;
  }
}

export async function readLines(
  chunks: AsyncIterable<string>,
  range: Range,
  facts: PromptValues,
  { room, countAll, wrap, asides }: LineOptions,
): Promise<ToolResult> {
  const first = range.offset || 1;
  const limit = Math.min(range.limit ?? mostLines, mostLines);
  const longest = Math.min(wrap ? room : longestLine, room - rowFraming);
  const rows: string[] = [];
  let total = 0;
  for await (const lines of splitRecords(wrap ? wrapped(chunks, longest) : chunks, '\n', longest)) {
    for (const { text, length } of lines) {
      if (++total < first || rows.length === limit || room < 0) continue;
      const cut = length > text.length ? say('cut', { more: length - text.length }) : '';
      const aside = asides?.has(total) ? `\n${asides.get(total)}` : '';
      const row = `${total}\t${text.replace(/\r$/, '').toWellFormed()}${cut}${aside}`;
      room -= row.length + 1;
      if (room >= 0 || rows.length === 0) rows.push(row);
    }
    if (!countAll && total >= first + rows.length) break;
  }
  if (total === 0) return ok(say('empty', facts), 'empty');
  if (rows.length === 0) throw new ToolError(say('past-end', { ...facts, first, total }), 'past the end');
  const last = first + rows.length - 1;
  if (last < total) rows.push(say('more', { ...facts, first, last, next: last + 1, total: countAll && total }));
  return ok(rows.join('\n'), first === 1 && last === total ? counted(total, 'line') : `lines ${first}–${last}`);
}
