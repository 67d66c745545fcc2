// Turns a match into a replacement of one range of the original text. Nothing else ever changes a file's text.
import { diffArrays } from 'diff';
import { isBlank, Lines, piecesOf, type Span, splitLines } from './lines.ts';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** For each new line, the index of the old line that it leaves unchanged, if any. */
export type Origins = (number | undefined)[];

export function originsOf(old: string[], next: string[]): Origins {
  const origins: Origins = next.map(() => undefined);
  // The last lines pair up first: both may be the empty start of the line that follows the match.
  const tail = Number(old.at(-1) === next.at(-1));
  if (tail) origins[next.length - 1] = old.length - 1;
  const rest = next.slice(0, tail || isBlank(next.at(-1) ?? '') ? -1 : undefined);
  let [i, j] = [0, 0];
  for (const { added, removed, count } of diffArrays(old.slice(0, old.length - tail), rest, { maxEditLength: 600 }) ??
    []) {
    if (!added && !removed) for (let k = 0; k < count; k++) origins[j + k] = i + k;
    if (!added) i += count;
    if (!removed) j += count;
  }
  return origins;
}

/** An unchanged line keeps its bytes. Any other ends as the line that it replaces, or else as the one above it. */
export function spliceLines(lines: Lines, span: Span, next: string[], origins: Origins): Splice {
  const pieces = piecesOf(lines, span);
  const kept = new Set(origins);
  let passed = -1;
  const rows = next.map((text, j) => {
    const origin = origins[j];
    if (origin !== undefined) passed = origin;
    else if (passed + 1 < pieces.length && !kept.has(passed + 1)) passed++;
    const ending = j === next.length - 1 ? '' : lines.ending(span.from.line + Math.max(passed, 0));
    return (origin === undefined ? text : pieces[origin]) + ending;
  });
  return { start: lines.offset(span.from), end: lines.offset(span.to), text: rows.join('') };
}

/** The splices are in order and do not overlap. */
export function applySplices(text: string, splices: Splice[]): string {
  const parts = splices.map((splice, i) => text.slice(splices[i - 1]?.end ?? 0, splice.start) + splice.text);
  return parts.join('') + text.slice(splices.at(-1)?.end ?? 0);
}

/** The lines of a text as if it ended in a newline, and a way to splice them that takes that newline off again. */
export function terminated(text: string): { lines: Lines; apply(splices: Splice[]): string } {
  const own = new Lines(text);
  if (text === '' || text.endsWith('\n')) return { lines: own, apply: (splices) => applySplices(text, splices) };
  // After a stray carriage return a bare newline would read as CRLF.
  const lines = new Lines(text + (text.endsWith('\r') ? '\r\n' : own.ending(own.count)));
  return { lines, apply: (splices) => applySplices(lines.text, splices).replace(/\r?\n$/, '') };
}

/** A whole new text with the line endings of the old one. */
export function withEndingsOf(old: string, text: string): string {
  if (!old.includes('\n')) return text;
  const lines = new Lines(old);
  const next = splitLines(text);
  if (!old.includes('\r\n') || !/(?<!\r)\n/.test(old)) return next.join(lines.ending(0));
  const last = lines.count - 1;
  const whole = { from: { line: 0, column: 0 }, to: { line: last, column: lines.at(last).length } };
  return spliceLines(lines, whole, next, originsOf(lines.texts, next)).text;
}
