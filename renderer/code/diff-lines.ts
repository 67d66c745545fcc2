import type { Hunk } from '../../src/protocol/events/diff.ts';

export interface DiffLine {
  /** It stays the same while other lines of the file are edited. */
  key: string;
  kind: 'added' | 'removed' | 'same' | 'remark';
  /** The line's number in the new file or, for a removed line, in the old one. */
  number?: number;
  oldNumber?: number;
  text: string;
  /** The text of the line that an added one replaces, or that replaces a removed one. */
  counterpart?: string;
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
  const seen = new Map<string, number>();
  const unique = (key: string) => `${seen.set(key, (seen.get(key) ?? 0) + 1).get(key)}:${key}`;
  const lines = hunk.lines.map((line, index): DiffLine => {
    const key = /^[+\\]/.test(line) ? unique(`${before}${line.slice(0, 80)}`) : String(before);
    const shared = { key, text: line.slice(1).replace(/\r$/, ''), startsHunk: index === 0 };
    if (line.startsWith('+')) return { ...shared, kind: 'added', number: after++ };
    if (line.startsWith('-')) return { ...shared, kind: 'removed', number: before, oldNumber: before++ };
    if (line.startsWith('\\')) return { ...shared, kind: 'remark' };
    return { ...shared, kind: 'same', number: after++, oldNumber: before++ };
  });
  for (const { left, right } of sideBySide(lines)) {
    if (left?.kind === 'removed' && right?.kind === 'added')
      [left.counterpart, right.counterpart] = [right.text, left.text];
  }
  return lines;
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
