// Joins the hits by words and the hits by meaning into one list.

export interface Candidate {
  /** Relative to the project, with forward slashes. */
  path: string;
  line: number;
  /** The chunk's `name` and `text`. */
  name: string;
  text: string;
  /** Higher is better: the negative of FTS5's `bm25()`, or the cosine. */
  score: number;
}

/** Best first. Either list may be empty. A chunk is known by its path and line. */
export function joinHits<Hit extends Candidate>(_query: string, byWords: Hit[], byMeaning: Hit[]): Hit[] {
  const joined = new Map<string, Hit>();
  for (const hits of [byWords, byMeaning]) {
    for (const [place, hit] of hits.toSorted((a, b) => b.score - a.score).entries()) {
      const key = `${hit.line} ${hit.path}`;
      joined.set(key, { ...hit, score: (joined.get(key)?.score ?? 0) + 1 / (10 + place) });
    }
  }
  return [...joined.values()].sort((a, b) => b.score - a.score);
}
