import type { Hunk } from '../../src/protocol/events/diff.ts';

export interface DiffLine {
  key: string;
  kind: 'added' | 'removed' | 'same' | 'remark';
  /** The line's number in the new file or, for a removed line, in the old one. */
  number?: number;
  oldNumber?: number;
  text: string;
  startsHunk: boolean;
}

export interface LinePair {
  key: string;
  left?: DiffLine;
  right?: DiffLine;
}

export const signs = { added: '+', removed: '−', same: '', remark: '' };

export function linesOf(hunk: Hunk): DiffLine[] {
  let { oldStart: before, newStart: after } = hunk;
  return hunk.lines.map((line, index) => {
    const shared = {
      key: `${hunk.oldStart}.${index}`,
      text: line.slice(1).replace(/\r$/, ''),
      startsHunk: index === 0,
    };
    if (line.startsWith('+')) return { ...shared, kind: 'added', number: after++ };
    if (line.startsWith('-')) return { ...shared, kind: 'removed', number: before, oldNumber: before++ };
    if (line.startsWith('\\')) return { ...shared, kind: 'remark' };
    return { ...shared, kind: 'same', number: after++, oldNumber: before++ };
  });
}

/** Sets added lines beside the removed ones that they follow. A remark stays on the side of the line above it. */
export function sideBySide(lines: DiffLine[]): LinePair[] {
  const pairs: LinePair[] = [];
  let firstUnmatched = 0;
  for (const [index, line] of lines.entries()) {
    const { key } = line;
    const kind = line.kind === 'remark' ? lines[index - 1]?.kind : line.kind;
    if (kind === 'removed') pairs.push({ key, left: line });
    else if (kind === 'added') {
      pairs[firstUnmatched] = { key, ...pairs[firstUnmatched], right: line };
      firstUnmatched++;
    } else firstUnmatched = pairs.push({ key, left: line, right: line });
  }
  return pairs;
}
