// Finds the one place that a model's text names. It tolerates only slips that cannot change the place.
import { indentOf, insideCharacter, isBlank, type Lines, type Span } from './lines.ts';
import { rewrite, type Tolerance } from './rewrite.ts';
import { type Origins, originsOf, type Splice } from './splice.ts';
import { toPlain } from './typography.ts';
import { type Variant, variantsOf } from './variants.ts';

export interface Match {
  span: Span;
  splice: Splice;
  /** Empty for an exact match. */
  tolerances: Tolerance[];
}

/** `unclear` means that the place was found, but the new text for it is in doubt. Lines count from 0. */
export type Refusal =
  { refused: 'no-match'; old: string[] } | { refused: 'ambiguous' | 'unclear'; old: string[]; lines: number[] };

interface Search {
  old: string[];
  next: string[];
  /** A patch gives these. For an edit they are computed. */
  origins?: Origins;
  /** The old text may start and end inside a line. Otherwise its last element is the empty start of the next line. */
  open: boolean;
  exactOnly?: boolean;
  /** Whether a match may start at this line. */
  within?(line: number): boolean;
}

/** The most that a line may differ by, strictest first. The first level that finds anything decides. */
const levels = ['exact', 'same indentation', 'any indentation'] as const;
type Level = (typeof levels)[number];

export function findMatch(lines: Lines, search: Search): Match | Refusal {
  const groups = variantsOf(search.old, search.next).slice(0, search.exactOnly ? 1 : undefined);
  for (const group of groups) {
    for (const level of levels.slice(0, search.exactOnly ? 1 : undefined)) {
      const found = group.flatMap((variant) =>
        spansOf(lines, variant, level, search).map((span) => ({ variant, span })),
      );
      const [first] = found;
      if (!first) continue;
      const { old } = first.variant;
      const places = [...new Map(found.map(({ span }) => [lines.offset(span.from), span.from.line])).values()];
      if (places.length > 1) return { refused: 'ambiguous', old, lines: places };
      const [match, ...others] = found.map(({ variant, span }) =>
        rewrite(lines, span, variant, search.origins ?? originsOf(variant.old, variant.next)),
      );
      const agreed = match && others.every((other) => other?.splice.text === match.splice.text);
      return agreed ? { ...match, span: first.span } : { refused: 'unclear', old, lines: places };
    }
  }
  return { refused: 'no-match', old: search.old };
}

function spansOf(lines: Lines, { old, tolerance }: Variant, level: Level, search: Search): Span[] {
  // Blank lines say nothing about a place unless they are quoted exactly.
  if (level !== 'exact' && old.every(isBlank)) return [];
  const key = { exact: (line: string) => line, 'same indentation': plainEnd, 'any indentation': plainBoth }[level];
  const wanted = old.map(key);
  const last = old.length - 1;
  const openStart = search.open && tolerance !== 'line numbers' && (isBlank(old[0] ?? '') || !/^\s/.test(old[0] ?? ''));
  const openEnd = old[last] === '' || (search.open && !/\s$/.test(old[last] ?? ''));
  const keys = lines.texts.map(key);
  const spans: Span[] = [];

  /** Where in its line the i-th old line can lie, as columns. */
  function* columns(line: number, i: number): Generator<[number, number]> {
    const [have = '', want = '', text] = [keys[line + i], wanted[i], lines.at(line + i)];
    const [left, right] = [i === 0 && openStart, i === last && openEnd];
    if (want === '' && (left || right)) return yield left ? [text.length, text.length] : [0, 0];
    const margin = level === 'any indentation' ? indentOf(text).length : 0;
    for (let at = have.indexOf(want); at >= 0 && (left || at === 0); at = have.indexOf(want, at + 1)) {
      const end = at + want.length;
      const [fromStart, toEnd] = [margin + at <= indentOf(text).length, end === have.length];
      if ((right || toEnd) && !insideWord(have, at) && !insideWord(have, end) && !insideCharacter(text, margin + at)) {
        yield [fromStart ? 0 : margin + at, toEnd ? text.length : margin + end];
      }
      if (want === '') return;
    }
  }

  for (let line = 0; line + last < lines.count && spans.length < 1000; line++) {
    if (!keys[line]?.includes(wanted[0] ?? '') || search.within?.(line) === false) continue;
    if (!wanted.every((want, i) => i === 0 || i === last || keys[line + i] === want)) continue;
    for (const [start, firstEnd] of columns(line, 0)) {
      const [[, end] = []] = last === 0 ? [[start, firstEnd]] : columns(line, last);
      if (end !== undefined) spans.push({ from: { line, column: start }, to: { line: line + last, column: end } });
      if (spans.length === 1000) break;
    }
  }
  return spans;
}

const plainEnd = (line: string) => toPlain(line.trimEnd());
const plainBoth = (line: string) => toPlain(line.trim());

const insideWord = (text: string, at: number) => at > 0 && /^[\p{L}\p{N}_]{2}$/u.test(text.slice(at - 1, at + 1));
