// The diffs of many files as one flat list, so that only the rows in view are drawn.
import type { ChangedFile, Part } from '../../src/protocol/events/changes.ts';
import type { Hunk } from '../../src/protocol/events/diff.ts';
import { type DiffLine, type LinePair, linesOf, sideBySide } from '../code/diff-lines.ts';

export type Layout = 'unified' | 'split';

export type ReviewRow = { key: string; file: ChangedFile } & (
  | { kind: 'file'; open: boolean }
  | { kind: 'hunk'; part: Part; lines: DiffLine[] }
  /** `pairs` are drawn, and `lines` are all of their hunk. A unified diff has only right sides. */
  | { kind: 'lines'; pairs: LinePair[]; lines: DiffLine[]; layout: Layout }
);

/** Each row is highlighted separately. Shorter rows are quicker, but more often start inside a string or comment. */
const linesInRow = 60;
const longDiff = 1000;

const opensByItself = ({ change, added, removed }: ChangedFile) => change !== 'deleted' && added + removed <= longDiff;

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

function diffRows(file: ChangedFile, wanted: Layout): ReviewRow[] {
  const layout = file.change === 'modified' ? wanted : 'unified';
  const rows: ReviewRow[] = [];
  for (const [index, hunk] of file.hunks.entries()) {
    const lines = numberedLines(file, hunk, index);
    const part = file.whole ? undefined : file.parts[index];
    const key = part?.id ?? `${index}:${file.path}`;
    if (part) rows.push({ kind: 'hunk', key, file, part, lines });
    const pairs = layout === 'split' ? sideBySide(lines) : lines.map((line) => ({ key: line.key, right: line }));
    for (let at = 0; at < pairs.length; at += linesInRow) {
      rows.push({ kind: 'lines', key: `${at}:${key}`, file, pairs: pairs.slice(at, at + linesInRow), lines, layout });
    }
  }
  return rows;
}

/** `opened` holds the files that the user has opened or folded. */
export function reviewRows(files: ChangedFile[], layout: Layout, opened: Map<string, boolean>): ReviewRow[] {
  return files.flatMap((file) => {
    const open = opened.get(file.path) ?? opensByItself(file);
    return [{ kind: 'file' as const, key: `file:${file.path}`, file, open }, ...(open ? diffRows(file, layout) : [])];
  });
}
