// Ranks a checkout's chunks for a query.
import { candidates, identifierOf, matchExpression, queryWords } from './ranking/query.ts';
import { joinHits } from './ranking/ranking.ts';
import { chunksPerVersion, type Store, type StoredChunk } from './store.ts';
import type { Vectors } from './vectors.ts';
import type { IndexedFile } from './view.ts';

export type Found = StoredChunk & { path: string; version: number; score: number; text: string };

const found = ({ path, version }: IndexedFile, chunk: StoredChunk, score: number): Found => ({
  ...chunk,
  path,
  version,
  score,
  text: '',
});

/** Among more files than this, only promising chunks are scored in full: about this many, by words and by meaning. */
const manyFiles = 2000;
const shortlist = { words: 8000, meaning: 3000 };

/** An expression for the query's rarest words. A chunk that has none of them would score too little to matter. */
function rarestOf(store: Store, query: string): string | undefined {
  const counted = queryWords(query).map((word) => ({ word, count: store.countOf(word, 3 * shortlist.words) }));
  const rarest: string[] = [];
  let chunks = 0;
  for (const { word, count } of counted.sort((a, b) => a.count - b.count)) {
    if (chunks >= candidates && chunks + count > shortlist.words) return rarest.join(' OR ');
    rarest.push(`"${word}"`);
    chunks += count;
  }
  return undefined;
}

function byWords(store: Store, files: Map<number, IndexedFile>, query: string): Found[] {
  const expression = matchExpression(query);
  if (!expression) return [];
  const needed = files.size > manyFiles ? rarestOf(store, query) : undefined;
  return store.match(expression, [...files.keys()], candidates, needed).flatMap(({ id, score }) => {
    const file = files.get(Math.floor(id / chunksPerVersion));
    const chunk = file?.chunks[id % chunksPerVersion];
    return file && chunk ? found(file, chunk, score) : [];
  });
}

/** Tells whether a passage is among the nearest by its estimate. The threshold comes from a sample. */
function nearest(vectors: Vectors, files: Map<number, IndexedFile>, query: Float32Array) {
  const estimate = vectors.estimator(query);
  const step = 16;
  const sample: number[] = [];
  let seen = 0;
  for (const { chunks } of files.values())
    for (const { passage } of chunks) if (seen++ % step === 0) sample.push(estimate(passage));
  const threshold =
    Float64Array.from(sample).sort()[Math.max(0, sample.length - Math.ceil(shortlist.meaning / step))] ?? 0;
  return (passage: number) => estimate(passage) >= threshold;
}

function byMeaning(vectors: Vectors, files: Map<number, IndexedFile>, query: Float32Array): Found[] {
  const isNear = files.size > manyFiles ? nearest(vectors, files, query) : () => true;
  const scored: [number, IndexedFile, StoredChunk][] = [];
  for (const file of files.values()) {
    for (const chunk of file.chunks) {
      const score = isNear(chunk.passage) ? vectors.cosine(query, chunk.passage) : undefined;
      if (score !== undefined) scored.push([score, file, chunk]);
    }
  }
  scored.sort((a, b) => b[0] - a[0]);
  return scored.slice(0, candidates).map(([score, file, chunk]) => found(file, chunk, score));
}

interface Searched {
  store: Store;
  vectors: Vectors;
  files: Map<number, IndexedFile>;
  textOf(chunk: Found): string | undefined;
}

/** Best first. Without a vector for the query, it ranks by words alone. */
export function rank({ store, vectors, files, textOf }: Searched, query: string, vector?: Float32Array): Found[] {
  const words = byWords(store, files, query);
  const meaning = vector ? byMeaning(vectors, files, vector) : [];
  // A chunk that is not embedded yet would lose to any that is, so its meaning is taken to agree with its words.
  const presumed = words.flatMap((hit, place) => {
    const peer = meaning[Math.min(place, meaning.length - 1)];
    return peer && !vectors.has(hit.passage) ? { ...hit, score: peer.score } : [];
  });
  const all = [...presumed, ...meaning].sort((a, b) => b.score - a.score);
  // Reading each candidate's file takes time, and the ranking looks at texts only when the query is an identifier.
  const needsText = identifierOf(query).length > 0;
  const withText = (hits: Found[]) => (needsText ? hits.map((hit) => ({ ...hit, text: textOf(hit) ?? '' })) : hits);
  return joinHits(query, withText(words), withText(all.slice(0, candidates)));
}
