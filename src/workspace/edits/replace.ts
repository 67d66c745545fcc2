// Replaces one piece of text with another, by an exact match if there is one and otherwise by a loose one.

import { insideCharacter, isBlank, Lines, type Position, type Span, splitLines } from './lines.ts';
import { findMatch, type Refusal } from './matcher.ts';
import { rewrite, type Tolerance } from './rewrite.ts';
import { applySplices, originsOf, spliceLines, terminated } from './splice.ts';
import { judgeExact } from './under-indented.ts';

export interface Edited {
  text: string;
  /** Each loose match: its first line, from 0, and what had to be forgiven. */
  loose: { line: number; tolerances: Tolerance[] }[];
  places: number;
}

export function replaceText(
  text: string,
  oldText: string,
  newText: string,
  { all = false, exactOnly = false } = {},
): Edited | Refusal {
  const lines = new Lines(text);
  const [old, next] = [splitLines(oldText), splitLines(newText)];
  const spans = occurrences(lines, old, all);
  const [span] = spans;
  if (!span) return exactOnly ? { refused: 'no-match', old } : replaceLoosely(text, old, next);
  const starts = spans.map(({ from }) => from.line);
  if (spans.length > 1 && !all) return { refused: 'ambiguous', old, lines: starts };

  const sameEndings = spans.every(({ from }) => text.startsWith(oldText, lines.offset(from)));
  if (exactOnly && !sameEndings) return { refused: 'no-match', old };
  const endings: Tolerance[] = sameEndings ? [] : ['line endings'];
  const origins = originsOf(old, next);
  const loose: Edited['loose'] = [];
  const splices = [];
  for (const found of spans) {
    const { line } = found.from;
    const verdict = exactOnly ? 'literal' : judgeExact(lines, found, old, next);
    const match =
      verdict === 'shifted'
        ? rewrite(lines, { ...found, from: { line, column: 0 } }, { old, next }, origins)
        : { splice: spliceLines(lines, found, next, origins), tolerances: [] };
    if (!match || verdict === 'unclear') return { refused: 'unclear', old, lines: [line] };
    splices.push(match.splice);
    const tolerances = [...endings, ...match.tolerances];
    if (tolerances.length > 0) loose.push({ line, tolerances });
  }
  return { text: applySplices(text, splices), loose, places: spans.length };
}

function replaceLoosely(text: string, old: string[], next: string[]): Edited | Refusal {
  const { lines, apply } = terminated(text);
  // Indentation left dangling after the last newline of both texts belongs to a line that is not being changed.
  const dangling = old.length > 1 && old.at(-1) === next.at(-1) && isBlank(old.at(-1) ?? '');
  const trimmed = (pieces: string[]) => (dangling ? pieces.with(-1, '') : pieces);
  const match = findMatch(lines, { old: trimmed(old), next: trimmed(next), open: true });
  if ('refused' in match) return match;
  const tolerances: Tolerance[] =
    match.tolerances.length > 0 ? match.tolerances : [dangling && old.at(-1) ? 'trailing space' : 'line endings'];
  return { text: apply([match.splice]), loose: [{ line: match.span.from.line, tolerances }], places: 1 };
}

/** Where the text stands, whatever its line endings. Overlapping places count, unless all are to be replaced. */
function occurrences(lines: Lines, old: string[], all: boolean): Span[] {
  const [text, wanted] = [lines.texts.join('\n'), old.join('\n')];
  const spans: Span[] = [];
  let [line, lineStart] = [0, 0];
  for (let at = text.indexOf(wanted); at >= 0 && wanted; at = text.indexOf(wanted, at + (all ? wanted.length : 1))) {
    while (at > lineStart + lines.at(line).length) lineStart += lines.at(line++).length + 1;
    if (insideCharacter(text, at)) continue;
    const from: Position = { line, column: at - lineStart };
    const column = (old.length === 1 ? from.column : 0) + (old.at(-1)?.length ?? 0);
    if (spans.push({ from, to: { line: line + old.length - 1, column } }) === 1000 && !all) break;
  }
  return spans;
}
