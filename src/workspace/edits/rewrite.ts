// Carries a model's change over to the file's own text, so that its slips in quoting that text are not written back.
import { diffWordsWithSpace } from 'diff';
import { distance } from 'fastest-levenshtein';
import { indentOf, isBlank, type Lines, piecesOf, type Span, trailOf } from './lines.ts';
import { type IndentPair, reindent } from './reindent.ts';
import { type Origins, type Splice, spliceLines } from './splice.ts';
import { straightener } from './typography.ts';
import type { Variant } from './variants.ts';

export type Tolerance = 'line endings' | 'trailing space' | 'indentation' | 'typography' | 'escaping' | 'line numbers';

interface Quote {
  quoted: string;
  actual: string;
}

/** Undefined when it is not clear how the new lines should be indented. */
export function rewrite(
  lines: Lines,
  span: Span,
  variant: Variant,
  origins: Origins,
): { splice: Splice; tolerances: Tolerance[] } | undefined {
  const { old, next } = variant;
  const quotes = piecesOf(lines, span).map((actual, i) => ({ quoted: old[i] ?? '', actual }));
  const startsInLine = span.from.column > 0;
  const indented = (line: string, i: number) => !isBlank(line) && !(i === 0 && startsInLine);
  const pairs = quotes
    .filter(({ quoted }, i) => indented(quoted, i))
    .map(({ quoted, actual }): IndentPair => [indentOf(quoted), indentOf(actual)]);
  const indents = reindent(pairs, next.filter(indented).map(indentOf), lines.texts, span.from.line);
  if (!indents) {
    // Text that starts at a line's first word says nothing about that line's indentation.
    const margin = indentOf(lines.at(span.from.line)).length;
    if (startsInLine || margin === 0 || old.length === 1 || /^\s|^$/.test(old[0] ?? '') || /^\s|^$/.test(next[0] ?? ''))
      return undefined;
    if (old.every((line) => indentOf(line) === '')) return undefined;
    return rewrite(lines, { ...span, from: { ...span.from, column: margin } }, variant, origins);
  }

  const found: Partial<Record<Tolerance, boolean>> = {
    indentation: pairs.some(([quoted, actual]) => quoted !== actual),
    'trailing space': quotes.some(({ quoted, actual }) => trailOf(quoted) !== trailOf(actual)),
    typography: quotes.some(({ quoted, actual }) => quoted.trim() !== actual.trim()),
    ...(variant.tolerance && { [variant.tolerance]: true }),
  };
  const kept = new Set(origins);
  const dropped = found.typography || found['trailing space'] ? quotes.filter((_, i) => !kept.has(i)) : [];
  const straighten = straightener(old.join('\n'), quotes.map(({ actual }) => actual).join('\n'));
  const padded = quotes.some(
    ({ quoted, actual }) => !isBlank(quoted) && trailOf(quoted).length > trailOf(actual).length,
  );

  const written = next.map((line, j) => {
    if (origins[j] !== undefined) return line;
    if (isBlank(line)) return found.indentation || padded ? '' : line;
    const source = sourceOf(line, dropped);
    const body = source ? mergeWords(source, line.trim(), straighten) : straighten(line.trim());
    const ownTrail = padded ? '' : trailOf(line);
    const trail = source && trailOf(source.quoted) === trailOf(line) ? trailOf(source.actual) : ownTrail;
    return (indented(line, j) ? indents.get(indentOf(line)) : indentOf(line)) + body + trail;
  });
  const tolerances = (Object.keys(found) as Tolerance[]).filter((tolerance) => found[tolerance]);
  return { splice: spliceLines(lines, span, written, origins), tolerances };
}

/** The replaced line of which a new line is a changed form, if it is one. This never decides where an edit goes. */
function sourceOf(line: string, dropped: Quote[]): Quote | undefined {
  if (dropped.length > 200 || line.length > 1000) return undefined;
  const text = line.trim();
  const [nearest] = dropped
    .map((quote) => ({
      quote,
      apart: distance(quote.quoted.trim(), text) / Math.max(quote.quoted.trim().length, text.length),
    }))
    .sort((a, b) => a.apart - b.apart);
  return nearest && nearest.apart <= 0.6 ? nearest.quote : undefined;
}

/** The words that the model left alone come from the file. Both forms of the old line are equally long. */
function mergeWords({ quoted, actual }: Quote, text: string, straighten: (text: string) => string): string {
  let at = 0;
  const parts = diffWordsWithSpace(quoted.trim(), text).map(({ added, removed, value }) => {
    if (added) return straighten(value);
    at += value.length;
    return removed ? '' : actual.trim().slice(at - value.length, at);
  });
  return parts.join('');
}
