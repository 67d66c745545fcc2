// Orders definitions by how much they are used, how much they hold, and how near they are to the task.
import { displayPath } from '../../platform/paths.ts';
import { flowThrough, linksBetween } from './graph.ts';
import type { Definition, Outline } from './outline.ts';
import { pathWeight, wordsOf } from './relevance.ts';

export interface Focus {
  folder: string;
  task: string;
  /** The real paths of the files that the model has read or written. */
  seen: string[];
}

export interface Ranked {
  file: string;
  definition: Definition;
  score: number;
}

/** Each further definition of a file counts for less, so that one large file does not fill the map. */
const crowding = 0.06;

export function rankDefinitions(outlines: Map<string, Outline>, focus: Focus): Ranked[] {
  const task = new Set(wordsOf(focus.task));
  const quoted = new Set(focus.task.match(/[\p{L}\d_$]+/gu)?.filter((name) => wordsOf(name).length > 1));
  const matching = (text: string) => (task.size > 0 ? wordsOf(text).filter((word) => task.has(word)) : []);
  const files = [...outlines].map(([file, { definitions }]) => {
    const relative = displayPath(focus.folder, file);
    const inPath = matching(relative.replace(/\.\w+$/, ''));
    const inNames = definitions.map(({ name }) => matching(name));
    const words = new Set([...inPath, ...inNames.flat()]);
    return { file, definitions, inPath, inNames, words, weight: pathWeight(relative, task) };
  });
  // A word that few files have is worth nearly 1, and one that all have nearly 0.
  const rarity = new Map(
    [...task].map((word) => {
      const having = files.filter(({ words }) => words.has(word)).length;
      return [word, Math.log(1 + files.length / (having || 1)) / Math.log(1 + files.length)];
    }),
  );
  const worth = (words: Iterable<string>, power = 1) =>
    [...new Set(words)].reduce((sum, w) => sum + (rarity.get(w) ?? 0) ** power, 0);

  const seen = new Set(focus.seen);
  const matches = files.map(({ inPath, words, weight }) => weight * (2 * worth(inPath) + worth(words)) ** 2);
  const byTask = scaled(matches, 2 * files.length);
  const bySight = scaled(
    files.map(({ file }) => Number(seen.has(file))),
    files.length,
  );
  const interest = files.map(({ weight }, i) => weight + (byTask[i] ?? 0) + (bySight[i] ?? 0));
  const { ranks, outgoing, inflow } = flowThrough(linksBetween(outlines), interest);

  return files
    .flatMap(({ file, definitions, inPath, inNames, weight }, i) =>
      definitions
        .map((definition, d) => {
          const use = ((inflow.get(definition) ?? 0) + 0.02 * (ranks[i] ?? 0)) ** 0.45;
          // PageRank alone favours small leaves. The files that tie many others together explain more.
          const reach = (outgoing[i] ?? 1) ** 0.2;
          const substance = Math.log2(2 + Math.min(definition.length, 200));
          const nearness = 1 + 30 * worth(inNames[d] ?? [], 2) + 15 * worth(inPath, 2);
          const standing = weight * (definition.hidden ? 0.4 : 1) * (quoted.has(definition.name) ? 50 : 1);
          return { file, definition, score: use * reach * substance * nearness * standing };
        })
        .sort(byScore)
        .map((ranked, place) => ({ ...ranked, score: ranked.score / (1 + crowding * place) })),
    )
    .sort(byScore);
}

const byScore = (a: Ranked, b: Ranked) => b.score - a.score;

function scaled(values: number[], total: number): number[] {
  const sum = values.reduce((a, b) => a + b, 0);
  return values.map((value) => (sum > 0 ? (value * total) / sum : 0));
}
