// Joins the hits by words and the hits by meaning into one list. The numbers were tuned with `npm run bench -- find`.
import { isSideCode } from '../../workspace/repo-map/relevance.ts';
import { isCompound, namesIn } from '../chunks/words.ts';
import { identifierOf } from './query.ts';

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

const meaningShare = 0.5;
const weights = { sideCode: 0.5, prose: 0.55, namedInQuery: 1.3 };
/** A file's second hit adds `first` of its score to the file, and each further one `fade` times as much. */
const support = { first: 0.35, fade: 0.8 };
const crowding = 0.6;

const prose = /\.(mdx?|markdown|rst|txt|adoc)$|(^|\/)(LICEN[CS]E|CHANGES|CHANGELOG|NEWS|AUTHORS)$/i;
const aboutTests = /\b(tests?|specs?|fixtures?|examples?|benchmarks?)\b/i;
const aboutProse = /\b(docs?|documentation|readme|guide|manual|changelog|licen[cs]e)\b/i;

const byScore = (a: Candidate, b: Candidate) => b.score - a.score;

/** Best first. Either list may be empty. A chunk is known by its path and line. */
export function joinHits<Hit extends Candidate>(query: string, byWords: Hit[], byMeaning: Hit[]): Hit[] {
  const identifier = identifierOf(query);
  const mentioned = new Set(namesIn(query).filter(isCompound));
  const weighed = blend(byWords, byMeaning).map((hit) => {
    const named = namesIn(hit.name).some((name) => mentioned.has(name));
    return { ...hit, score: hit.score * standing(hit.path, query) * (named ? weights.namedInQuery : 1) };
  });
  const tiers = Map.groupBy(weighed.sort(byScore), (hit) => exactness(hit, identifier));
  return [...tiers].sort(([a], [b]) => b - a).flatMap(([, hits]) => spreadOverFiles(hits));
}

/** Each list is scaled so that its best has 1. Cosines have no zero that models share, so the worst of them gets 0. */
function blend<Hit extends Candidate>(byWords: Hit[], byMeaning: Hit[]): Hit[] {
  const joined = new Map<string, Hit>();
  const add = (hits: Hit[], share: number, floor: number) => {
    const range = Math.max(...hits.map(({ score }) => score)) - floor;
    for (const hit of hits) {
      const key = `${hit.line} ${hit.path}`;
      const scaled = range > 0 ? (hit.score - floor) / range : 1;
      joined.set(key, { ...hit, score: (joined.get(key)?.score ?? 0) + share * scaled });
    }
  };
  add(byWords, 1 - meaningShare, 0);
  add(byMeaning, meaningShare, Math.min(...byMeaning.map(({ score }) => score)));
  return [...joined.values()];
}

/** Tests and prose repeat the words of the code that they are about, so they count for less unless they are asked for. */
function standing(path: string, query: string): number {
  if (prose.test(path)) return aboutProse.test(query) ? 1 : weights.prose;
  return isSideCode(path) && !aboutTests.test(query) ? weights.sideCode : 1;
}

/** For a query that is one identifier: its definition, then one of the same name elsewhere, then its uses, then the rest. */
function exactness({ name, text }: Candidate, identifier: string[]): number {
  const last = identifier.at(-1);
  if (!last || !text.includes(last) || !namesIn(text).includes(last)) return 0;
  const defines = (wanted: string) => name.split(', ').some((each) => `.${each}`.endsWith(`.${wanted}`));
  if (defines(identifier.join('.'))) return 3;
  if (defines(last)) return 2;
  return isCompound(last) || text.includes(identifier.join('.')) ? 1 : 0;
}

/** A file with several hits is more likely the one, but each further hit of it stands lower. `hits` are best first. */
function spreadOverFiles<Hit extends Candidate>(hits: Hit[]): Hit[] {
  return [...Map.groupBy(hits, ({ path }) => path).values()]
    .flatMap((own) => {
      const added = own.slice(1).reduce((sum, { score }, i) => sum + score * support.first * support.fade ** i, 0);
      return own.map((hit, i) => ({ ...hit, score: (hit.score + added) * crowding ** i }));
    })
    .sort(byScore);
}
