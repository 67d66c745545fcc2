const fenceMark = /^\s*(`{3,}|~{3,})(.*)$/;
/** A line that could carry on the list or the indented block above it. */
const carriesOn = /^(\s|[-+*](\s|$)|\d+([.)]|$))/;

/** Cuts Markdown where more text cannot change what came before, so that a stream has only its last piece parsed again. */
export function settledBlocks(text: string): string[] {
  const blocks: string[][] = [];
  let fence: string | undefined;
  let previous = '';
  for (const line of text.split('\n')) {
    const begins = !fence && !previous.trim() && line !== '' && !carriesOn.test(line);
    if (begins || blocks.length === 0) blocks.push([]);
    blocks.at(-1)?.push(line);
    const [, mark, rest = ''] = fenceMark.exec(line) ?? [];
    if (!fence) fence = mark;
    else if (mark?.startsWith(fence) && !rest.trim()) fence = undefined;
    previous = line;
  }
  return blocks.map((lines) => lines.join('\n'));
}
