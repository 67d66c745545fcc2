import type { IBufferCellPosition, ILink, ILinkProvider, Terminal } from '@xterm/xterm';
import { fileMentions } from '../../src/protocol/text/mentions.ts';
import { followMention, thatExist } from '../viewer/file-links.tsx';

/** A line is followed for only this many rows, since a minified file may wrap over thousands. */
const reach = 3;

/** The line of which `row` is a part, and the cell of each of its characters. Rows and cells count from 1. */
function lineAround({ buffer: { active } }: Terminal, row: number) {
  const continues = (y: number) => Math.abs(y - row) <= reach && active.getLine(y - 1)?.isWrapped;
  let y = row;
  while (continues(y)) y--;
  let text = '';
  const cells: IBufferCellPosition[] = [];
  do {
    const line = active.getLine(y - 1);
    for (let x = 1; line && x <= line.length; x++) {
      const cell = line.getCell(x - 1);
      // The second cell of a wide character has no width.
      if (cell?.getWidth()) text += cell.getChars() || ' ';
      while (cells.length < text.length) cells.push({ x, y });
    }
  } while (continues(++y));
  return { text, cells };
}

export const fileLinks = (terminal: Terminal): ILinkProvider => ({
  async provideLinks(row, provide) {
    const { text, cells } = lineAround(terminal, row);
    const links = (await thatExist(fileMentions(text))).flatMap((mention): ILink[] => {
      const [start, end] = [cells[mention.start], cells[mention.end - 1]];
      const activate = (event: MouseEvent) => followMention(mention, event);
      return start && end ? [{ text: mention.path, range: { start, end }, activate }] : [];
    });
    provide(links);
  },
});
