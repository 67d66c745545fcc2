import { diffArrays } from 'diff';

/** The characters from the first number up to the second. */
export type Span = [from: number, to: number];

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}_]+|\s+|./gsu) ?? [];

const mostEdits = 60;
/** Lines that have less than this share in common were rewritten, and marks would only clutter them. */
const leastShared = 0.4;

/** Where a line differs from the one that it replaces, or that replaces it. */
export function changedWords(text: string, counterpart: string, side: 'added' | 'removed'): Span[] {
  const [before, after] = side === 'added' ? [counterpart, text] : [text, counterpart];
  const changes = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: mostEdits }) ?? [];
  const spans: Span[] = [];
  let [at, shared] = [0, 0];
  for (const change of changes) {
    const words = change.value.join('');
    if (change[side]) {
      const last = spans.at(-1);
      if (last && !text.slice(last[1], at).trim()) last[1] = at + words.length;
      else spans.push([at, at + words.length]);
    } else if (change.added || change.removed) continue;
    else shared += words.replace(/\s/g, '').length;
    at += words.length;
  }
  const shorter = Math.min(...[before, after].map((line) => line.replace(/\s/g, '').length));
  return shared >= leastShared * shorter ? spans : [];
}
