// What is asked of the word index and of the model for a query.
import { asProse, definedWord, isCompound, namesIn, searchWords, wholeName } from '../chunks/words.ts';

/** The weights for FTS5's `bm25()`, for the columns of a chunk's `words`. */
export const wordWeights = { path: 6, name: 3, body: 1 };
/** How many of the best chunks to take by words, and how many by meaning, before they are joined. */
export const candidates = 200;

const mostWords = 64;

/** The identifier that is the whole query, such as `save`, `Session.save()` or `Session::save`, in its parts. */
export const identifierOf = (query: string): string[] =>
  /^[`'"]?[\p{L}\p{N}_$#.:]+(\(\))?[`'"]?$/u.test(query.trim()) ? namesIn(query) : [];

/** Neighbouring words are also tried as one, so that "reverse proxy" finds `reverseproxy`. */
export function queryWords(query: string): string[] {
  const names = namesIn(query);
  const defined = [...identifierOf(query).slice(-1), ...names.filter(isCompound)].map(definedWord);
  const joined = names.slice(1).map((name, i) => wholeName(names[i] + name));
  return [...new Set([...searchWords(query), ...defined, ...joined])].filter(Boolean).slice(0, mostWords);
}

/** An expression for FTS5's `MATCH`. Undefined for a query without words. */
export const matchExpression = (query: string): string | undefined =>
  queryWords(query)
    .map((word) => `"${word}"`)
    .join(' OR ') || undefined;

/** The text to embed for a query. */
export const queryPassage = (query: string): string => asProse(query) || query;
