import { diffArrays } from 'diff';

/** After a larger change than this, lines keep their numbers. */
const mostEdits = 1000;

/** Says where a line of `before` stands in `after`. One that has gone gives way to what is in its place. Lines count from 1. */
export function movedLines(before: string[], after: string[]): (line: number) => number {
  const changes = diffArrays(before, after, { maxEditLength: mostEdits }) ?? [];
  return (line) => {
    let [old, grown] = [0, 0];
    for (const [position, { added, removed, count }] of changes.entries()) {
      if (added) grown += count;
      else if (line > old + count) [old, grown] = [old + count, removed ? grown - count : grown];
      else {
        const next = changes[position + 1];
        if (removed) grown -= Math.max(0, line - old - (next?.added ? next.count : 1));
        break;
      }
    }
    return Math.max(1, Math.min(line + grown, after.length));
  };
}
