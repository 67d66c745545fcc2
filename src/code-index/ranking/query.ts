// What is asked of the word index and of the model for a query.
import { asProse, searchWords } from '../chunks/words.ts';

/** The weights for FTS5's `bm25()`, for the columns of a chunk's `words`. */
export const wordWeights = { path: 4, name: 2, body: 1 };
/** How many of the best chunks to take by words, and how many by meaning, before they are joined. */
export const candidates = 200;

const mostWords = 64;

export const queryWords = (query: string): string[] => [...new Set(searchWords(query))].slice(0, mostWords);

/** An expression for FTS5's `MATCH`. Undefined for a query without words. */
export const matchExpression = (query: string): string | undefined =>
  queryWords(query)
    .map((word) => `"${word}"`)
    .join(' OR ') || undefined;

/** The text to embed for a query. */
export const queryPassage = (query: string): string => asProse(query) || query;
