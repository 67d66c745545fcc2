// Limits on how much one tool result may show.
import type { ToolContext } from '../tool.ts';

/** The most text that one result lists: about 10,000 tokens. */
const mostCharacters = 40_000;
/** This many characters are reserved for the lines that say how to get more. */
const closingRoom = 400;

/** The characters that a result may list. Within them, it is not cut a second time and saved to a file. */
export const roomIn = ({ outputLimit }: ToolContext): number =>
  Math.max(Math.min(mostCharacters, outputLimit - closingRoom), closingRoom);

/** Counting stops here, so that a search of a whole disk ends. */
export const mostCounted = 10_000;

export function firstRows(rows: string[], most: number, context: ToolContext): string[] {
  let room = roomIn(context);
  return rows.slice(0, most).filter((row) => {
    room -= row.length + 1;
    return room >= 0;
  });
}
