// One file's diff as rows: the heads of its hunks, blocks of lines, and gaps for the unchanged lines that are hidden.
import type { ChangedFile, Part } from '../../../src/protocol/events/changes.ts';
import type { Hunk } from '../../../src/protocol/events/diff.ts';
import { type DiffLine, type LinePair, linesOf, sideBySide } from '../../code/diff-lines.ts';

export type Layout = 'unified' | 'split';

/** The lines `from` to `to` of the old file, whose numbers no edit changes. `to` is infinite for the rest of it. */
export interface Range {
  from: number;
  to: number;
}

export type DiffRow = { key: string } & (
  | { kind: 'hunk'; part?: Part; lines: DiffLine[]; first: boolean }
  | ({ kind: 'gap'; edge?: 'start' | 'end' } & Range)
  /** `pairs` are drawn, and `lines` are all of their hunk or their context. A unified diff has only right sides. */
  | { kind: 'lines'; pairs: LinePair[]; lines: DiffLine[]; layout: Layout }
);

/** The unchanged lines that the user has asked for, and the old file from which they are taken. */
export interface Context {
  revealed: Range[];
  oldLines?: string[];
}

/** The unchanged lines at each end of a hunk. One that has fewer has reached the end of its file. */
const linesAround = 3;

function numberedLines({ numbers }: ChangedFile, hunk: Hunk, index: number): DiffLine[] {
  return linesOf(hunk).map((line) => {
    const now = line.kind !== 'removed' && line.number && numbers?.[index]?.[line.number - hunk.newStart];
    return now ? { ...line, number: now } : line;
  });
}

/** Returns the line number of the first change. A removed line takes the number of the line that follows it. */
export function firstChange(lines: DiffLine[]): number | undefined {
  const at = lines.findIndex(({ kind }) => kind !== 'same');
  const stands = ({ kind }: DiffLine) => kind === 'same' || kind === 'added';
  return (lines.slice(at).find(stands) ?? lines.findLast(stands))?.number;
}

/** Each block is highlighted separately. Shorter ones are quicker, but more often start inside a string or comment. */
const [shortestBlock, longestBlock] = [40, 120];

/** The line itself decides whether it starts a block, so an edit above it leaves the blocks below as they are. */
const startsBlock = (key: string) => [...key].reduce((sum, character) => sum + character.charCodeAt(0), 0) % 23 === 0;

function blocksOf(lines: DiffLine[], layout: Layout): DiffRow[] {
  const blocks: LinePair[][] = [];
  for (const pair of layout === 'split' ? sideBySide(lines) : lines.map((line) => ({ key: line.key, right: line }))) {
    const last = blocks.at(-1);
    if (last && last.length < (startsBlock(pair.key) ? shortestBlock : longestBlock)) last.push(pair);
    else blocks.push([pair]);
  }
  return blocks.map((pairs) => ({ kind: 'lines', key: `lines ${pairs[0]?.key}`, pairs, lines, layout }));
}

/** The rows between two hunks. `shift` is how much higher the lines' numbers are in the new file. */
function between(range: Range, shift: number, { revealed, oldLines }: Context, layout: Layout): DiffRow[] {
  const end = Math.min(range.to, oldLines?.length ?? Infinity);
  const rows: DiffRow[] = [];
  let next = range.from;
  const hideUpTo = (to: number) => {
    const edge = next === 1 ? 'start' : to === end && range.to === Infinity ? 'end' : undefined;
    if (to >= next) rows.push({ kind: 'gap', key: `gap ${next}`, from: next, to, edge });
  };
  for (const shown of oldLines ? revealed.toSorted((a, b) => a.from - b.from) : []) {
    const [from, to] = [Math.max(shown.from, next), Math.min(shown.to, end)];
    if (from > to) continue;
    hideUpTo(from - 1);
    const texts = oldLines?.slice(from - 1, to) ?? [];
    const hunk = { oldStart: from, newStart: from + shift, oldLines: texts.length, newLines: texts.length };
    rows.push(...blocksOf(linesOf({ ...hunk, lines: texts.map((text) => ` ${text}`) }), layout));
    next = to + 1;
  }
  hideUpTo(end);
  return rows;
}

export function diffRows(file: ChangedFile, wanted: Layout, context: Context): DiffRow[] {
  const hasTwoSides = file.change === 'modified' || file.movedFrom !== undefined;
  const layout = hasTwoSides ? wanted : 'unified';
  let [from, shift] = [1, 0];
  const rows = file.hunks.flatMap((hunk, index): DiffRow[] => {
    const lines = numberedLines(file, hunk, index);
    const above = hasTwoSides
      ? between({ from, to: hunk.oldStart - 1 }, hunk.newStart - hunk.oldStart, context, layout)
      : [];
    from = hunk.oldStart + hunk.oldLines;
    shift = (lines.findLast(({ kind }) => kind === 'same')?.number ?? 0) + 1 - from;
    const part = file.whole ? undefined : file.parts[index];
    return [
      ...above,
      { kind: 'hunk', key: `hunk ${hunk.oldStart}`, part, lines, first: index === 0 },
      ...blocksOf(lines, layout),
    ];
  });
  const last = file.hunks.at(-1);
  // A diff that is too long is cut short, and what follows its last hunk is then not unchanged.
  const isWhole =
    file.hunks.flatMap(({ lines }) => lines.filter((line) => /^[+-]/.test(line))).length === file.added + file.removed;
  const goesOn = isWhole && last?.lines.slice(-linesAround).every((line) => line.startsWith(' '));
  return goesOn ? [...rows, ...between({ from, to: Infinity }, shift, context, layout)] : rows;
}
