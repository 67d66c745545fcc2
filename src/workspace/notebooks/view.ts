// A notebook as `read` shows it: each cell's source whole, and its outputs short.
import { z } from 'zod';
import { plainText } from '../shell/render.ts';
import { endOf, startOf } from '../shell/text-ends.ts';
import { bodyOf, cellsAsText, cellsOf, multiline } from './cells.ts';

interface NotebookView {
  cells: number;
  text: string;
  /** By the line of `text` that they follow, from 1. */
  outputs: Map<number, string>;
}

/** In characters, for all the outputs of one cell. */
const shown = { head: 400, tail: 400 };

const outputSchema = z.object({
  text: multiline.optional(),
  data: z.record(z.string(), z.unknown()).default({}),
  ename: z.string().optional(),
  evalue: z.string().default(''),
  traceback: z.array(z.string()).default([]),
});

function textOf(output: unknown): string {
  const { text, data = {}, ename, evalue, traceback = [] } = outputSchema.safeParse(output).data ?? {};
  if (ename !== undefined) {
    const [trace, error] = [plainText(traceback.join('\n')).trimEnd(), `${ename}: ${evalue}`];
    return trace.endsWith(error.trimEnd()) ? trace : `${trace}\n${error}`.trimStart();
  }
  const plain = text ?? multiline.safeParse(data['text/plain'] ?? data['text/markdown']).data;
  const others = Object.keys(data).filter((type) => plain === undefined || type.startsWith('image/'));
  return [plainText(plain ?? '').trimEnd(), ...others.map((type) => `[${type}]`)].filter(Boolean).join('\n');
}

function shortened(text: string): string {
  if (text.length <= shown.head + shown.tail) return text;
  return `${startOf(text, shown.head).trimEnd()}\n[…]\n${endOf(text, shown.tail)}`.toWellFormed();
}

/** False if the text is not a notebook. */
export function viewNotebook(json: string): NotebookView | false {
  const cells = cellsOf(json);
  if (!cells) return false;
  const outputs = new Map<number, string>();
  let line = 0;
  for (const cell of cells) {
    line += bodyOf(cell).split('\n').length - 1;
    const text = cell.outputs.map(textOf).filter(Boolean).join('\n');
    if (text) outputs.set(line, shortened(text).replace(/^/gm, '\t> '));
  }
  return { cells: cells.length, text: cellsAsText(cells), outputs };
}
