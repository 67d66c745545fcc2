// Ranks a checkout's chunks for a query.
import { candidates, identifierOf, matchExpression } from './ranking/query.ts';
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

function byWords(store: Store, files: Map<number, IndexedFile>, query: string): Found[] {
  const expression = matchExpression(query);
  if (!expression) return [];
  return store.match(expression, [...files.keys()], candidates).flatMap(({ id, score }) => {
    const file = files.get(Math.floor(id / chunksPerVersion));
    const chunk = file?.chunks[id % chunksPerVersion];
    return file && chunk ? found(file, chunk, score) : [];
  });
}

function byMeaning(vectors: Vectors, files: Map<number, IndexedFile>, query: Float32Array): Found[] {
  const best: Found[] = [];
  let floor = Number.NEGATIVE_INFINITY;
  const trim = () => best.sort((a, b) => b.score - a.score).splice(candidates)[0]?.score ?? floor;
  for (const file of files.values()) {
    for (const chunk of file.chunks) {
      const score = vectors.cosine(query, chunk.passage);
      if (score !== undefined && score > floor && best.push(found(file, chunk, score)) > 2 * candidates) floor = trim();
    }
  }
  trim();
  return best;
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
