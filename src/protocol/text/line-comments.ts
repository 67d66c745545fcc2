export interface NumberedLine {
  number: number;
  text: string;
}

/** An unsent comment on the lines `from` to `to` of a diff, which read `code` when it was made. */
export interface LineComment {
  id: string;
  path: string;
  /** The lines were removed, and have their numbers in the old file. */
  removed: boolean;
  from: number;
  to: number;
  code: string[];
  /** The lines of the new file that stood around them, by which they are found once they have moved. */
  around?: NumberedLine[];
  text: string;
}

/** How far a comment's lines have moved, among these lines of the new file. Its own lines count for most. */
export function shiftOf({ removed, from, code, around = [] }: LineComment, lines: NumberedLine[]): number {
  const own = removed ? [] : code.map((text, at) => ({ number: from + at, text }));
  const places = Map.groupBy(lines, ({ text }) => text);
  const votes = new Map<number, number>();
  for (const known of [...own, ...around]) {
    const weight = own.includes(known) && known.text.trim() ? 3 : 1;
    for (const { number } of places.get(known.text) ?? []) {
      votes.set(number - known.number, (votes.get(number - known.number) ?? 0) + weight);
    }
  }
  const [best] = [...votes].sort(([a, forA], [b, forB]) => forB - forA || Math.abs(a) - Math.abs(b));
  return best?.[0] ?? 0;
}

export const shifted = (comment: LineComment, by: number): LineComment => ({
  ...comment,
  from: comment.from + by,
  to: comment.to + by,
});
