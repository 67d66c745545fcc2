import { insideFence } from './fences.ts';

/** A line that could carry on the list or the indented block above it. */
const carriesOn = /^(\s|[-+*](\s|$)|\d+([.)]|$))/;

/** Cuts Markdown where more text cannot change what came before, so that a stream has only its last piece parsed again. */
export function settledBlocks(text: string): string[] {
  const blocks: string[][] = [];
  const lines = text.split('\n');
  const fenced = insideFence(lines);
  for (const [at, line] of lines.entries()) {
    const begins = !fenced[at] && !lines[at - 1]?.trim() && line !== '' && !carriesOn.test(line);
    if (begins || blocks.length === 0) blocks.push([]);
    blocks.at(-1)?.push(line);
  }
  return blocks.map((block) => block.join('\n'));
}
