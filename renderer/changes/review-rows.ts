// The diffs of many files as one flat list, so that only the rows in view are drawn.
import type { ChangedFile, Part } from '../../src/protocol/changes.ts';
import { type DiffLine, type LinePair, linesOf, sideBySide } from '../code/diff-lines.ts';

export type Layout = 'unified' | 'split';

export type ReviewRow = { key: string; file: ChangedFile } & (
  | { kind: 'file'; open: boolean }
  | { kind: 'hunk'; part: Part; lines: DiffLine[] }
  /** `pairs` are drawn, and `lines` are all of their hunk. A unified diff has only right sides. */
  | { kind: 'lines'; pairs: LinePair[]; lines: DiffLine[]; layout: Layout }
);

/** A row is coloured by itself, so a shorter one is quicker but more often starts inside a string or a comment. */
const linesInRow = 60;
const longDiff = 1000;

const opensByItself = ({ change, added, removed }: ChangedFile) => change !== 'deleted' && added + removed <= longDiff;

function diffRows(file: ChangedFile, wanted: Layout): ReviewRow[] {
  const layout = file.change === 'modified' ? wanted : 'unified';
  const rows: ReviewRow[] = [];
  for (const [index, hunk] of file.hunks.entries()) {
    const lines = linesOf(hunk);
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
