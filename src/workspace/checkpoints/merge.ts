// Merges and splices by line, on a file's own bytes.
import { diffArrays } from 'diff';
import type { Hunk } from '../../protocol/events/diff.ts';
import { declaredEncoding, decodeText } from '../edits/file-text.ts';
import { type Content, linkMode, sameContent } from './files.ts';

/** Replaces the lines from `start` up to `end` with `lines`. */
export interface Edit {
  start: number;
  end: number;
  lines: string[];
}

/** Beyond this, two texts count as differing throughout, since the engine must stay responsive. */
const maxEditLength = 1500;
const newlines = { 'utf-8': '\n', 'utf-16le': '\n\0', 'utf-16be': '\0\n' };

/** Each line has its ending, and a character for each byte. */
export function linesOf({ bytes }: Content): string[] {
  const newline = newlines[declaredEncoding(bytes)];
  const text = bytes.toString('latin1');
  const lines: string[] = [];
  let start = 0;
  for (let at = text.indexOf(newline); at >= 0; at = text.indexOf(newline, at + 1)) {
    if (at % newline.length !== 0) continue;
    lines.push(text.slice(start, at + newline.length));
    start = at + newline.length;
  }
  return start < text.length ? [...lines, text.slice(start)] : lines;
}

const bytesOf = (lines: string[]) => Buffer.from(lines.join(''), 'latin1');

/** Whether all the files are text in the same encoding. */
export const areAlikeTexts = (...sides: Content[]): boolean =>
  sides.every(({ mode, bytes }) => mode !== linkMode && decodeText(bytes)) &&
  new Set(sides.map(({ bytes }) => declaredEncoding(bytes))).size === 1;

export function editsBetween(from: string[], to: string[]): Edit[] {
  const shortest = Math.min(from.length, to.length);
  let [at, tail] = [0, 0];
  while (at < shortest && from[at] === to[at]) at++;
  while (at + tail < shortest && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const [old, next] = [from.slice(at, from.length - tail), to.slice(at, to.length - tail)];
  if (old.length + next.length === 0) return [];
  const parts = old.length > 0 && next.length > 0 && diffArrays(old, next, { maxEditLength });
  if (!parts) return [{ start: at, end: at + old.length, lines: next }];
  const edits: Edit[] = [];
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      if (edits.at(-1)?.end !== at) edits.push({ start: at, end: at, lines: [] });
      Object.assign(edits.at(-1) ?? {}, added ? { lines: value } : { end: at + value.length });
    }
    if (!added) at += value.length;
  }
  return edits;
}

export function applyEdits(lines: string[], edits: Edit[]): string[] {
  const pieces: string[][] = [];
  let at = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(lines.slice(at, edit.start), edit.lines);
    at = edit.end;
  }
  return [...pieces, lines.slice(at)].flat();
}

const sameEdit = (a: Edit, b: Edit) => a.start === b.start && a.end === b.end && a.lines.join('') === b.lines.join('');
type Range = Pick<Edit, 'start' | 'end'>;
export const collide = (a: Range, b: Range): boolean =>
  (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end);

/** Applies the change between `from` and `to` to `onto`. Where they conflict, `onto` wins. */
export function carryOver(from?: Content, to?: Content, onto?: Content): { content?: Content; conflict: boolean } {
  if (sameContent(from, onto)) return { content: to, conflict: false };
  if (sameContent(from, to) || sameContent(to, onto)) return { content: onto, conflict: false };
  if (!from || !to || !onto) return { content: onto, conflict: true };
  const mode = from.mode === onto.mode ? to.mode : onto.mode;
  if (![from, to, onto].some((side) => side.mode === linkMode)) {
    if (from.bytes.equals(onto.bytes)) return { content: { mode, bytes: to.bytes }, conflict: false };
    if (from.bytes.equals(to.bytes)) return { content: { mode, bytes: onto.bytes }, conflict: false };
  }
  if (!areAlikeTexts(from, to, onto)) return { content: onto, conflict: true };

  const lines = linesOf(from);
  const theirs = editsBetween(lines, linesOf(onto));
  const wanted = editsBetween(lines, linesOf(to)).filter((edit) => !theirs.some((other) => sameEdit(edit, other)));
  const possible = wanted.filter((edit) => !theirs.some((other) => collide(edit, other)));
  const merged = applyEdits(lines, [...theirs, ...possible]);
  // A last line with no ending would run into one that the other side put after it.
  const newline = newlines[declaredEncoding(from.bytes)];
  if (merged.slice(0, -1).some((line) => !line.endsWith(newline))) return { content: onto, conflict: true };
  return { content: { mode, bytes: bytesOf(merged) }, conflict: possible.length < wanted.length };
}

/** Maps line numbers in `from` to those in `to`. Undefined unless they are texts that differ. */
export function renumbering(from?: Content, to?: Content): ((line: number) => number) | undefined {
  if (!from || !to || sameContent(from, to) || !areAlikeTexts(from, to)) return undefined;
  const edits = editsBetween(linesOf(from), linesOf(to));
  return (line) => {
    let grown = 0;
    for (const { start, end, lines } of edits) {
      if (start >= line) break;
      if (end >= line) return Math.min(line, start + Math.max(1, lines.length)) + grown;
      grown += lines.length - (end - start);
    }
    return line + grown;
  };
}

/** `after`, with these hunks of its diff from `before` taken back. */
export function withoutHunks(before: Content, after: Content, hunks: Hunk[]): Content {
  const old = linesOf(before);
  const edits = hunks.map(({ oldStart, oldLines, newStart, newLines }) => ({
    start: newStart - 1,
    end: newStart - 1 + newLines,
    lines: old.slice(oldStart - 1, oldStart - 1 + oldLines),
  }));
  return { mode: after.mode, bytes: bytesOf(applyEdits(linesOf(after), edits)) };
}
