// The reference graph. Names are matched as text, and imports and folders say which match is the likely one.
import path from 'node:path';
import { syntaxFor } from './languages.ts';
import type { Definition, Outline } from './outline.ts';
import { wordsOf } from './relevance.ts';

interface Link {
  from: number;
  to: number;
  definition: Definition;
  weight: number;
}

/** A name that is defined more often than this says nothing about which is meant. */
const mostDefiners = 40;
const damping = 0.6;

const isMember = ({ parent, signature }: Definition) => parent !== undefined || signature.startsWith('func (');

/** A link's `from` and `to` are indexes into `outlines`. */
export function linksBetween(outlines: Map<string, Outline>): Link[] {
  const files = [...outlines].map(([file, outline], index) => {
    const { dir, name } = path.parse(file);
    const syntax = syntaxFor(file);
    const byFolder = /^(index|__init__|mod|lib)$/.test(name) || syntax?.family === 'go';
    return { index, dir, syntax, outline, module: byFolder ? path.basename(dir) : name };
  });
  const definers = Map.groupBy(
    files.flatMap((file) =>
      file.outline.definitions.map((definition) => ({
        file,
        definition,
        compound: wordsOf(definition.name).length > 1,
      })),
    ),
    ({ file, definition }) => `${file.syntax?.family} ${definition.name}`,
  );
  return files.flatMap(({ index: from, dir, syntax, outline }) => {
    const imports = new Set(outline.imports.split(' '));
    const own = new Set(outline.definitions.filter((each) => !isMember(each)).map(({ name }) => name));
    return outline.references.split(' ').flatMap((name) => {
      const candidates = definers.get(`${syntax?.family} ${name}`) ?? [];
      if (candidates.length > mostDefiners) return [];
      const meant = own.has(name) ? candidates.filter(({ file }) => file.index === from) : candidates;
      return meant.flatMap(({ file, definition, compound }) => {
        const neighbour = file.index === from || (syntax?.sharedFolder && file.dir === dir);
        if (definition.hidden && !neighbour) return [];
        const member = isMember(definition);
        const distinct = compound || (!member && /^\p{Lu}/u.test(name));
        const visible = neighbour || imports.has(file.module);
        const named = !member && imports.has(name);
        const likelihood = visible ? (distinct || named ? 1 : 0.15) : distinct ? 0.2 : 0;
        const weight = (likelihood * (member || definition.hidden || file.index === from ? 0.5 : 1)) / meant.length;
        return weight > 0.01 ? [{ from, to: file.index, definition, weight }] : [];
      });
    });
  });
}

/** Personalised PageRank: each file's rank, how much it uses, and the rank that arrives through each definition. */
export function flowThrough(links: Link[], interest: number[]) {
  // Starting at 1 keeps a file's only link, if it is a doubtful one, from carrying all its rank.
  const outgoing = interest.map(() => 1);
  for (const { from, weight } of links) outgoing[from] = (outgoing[from] ?? 0) + weight;
  let ranks = interest;
  const flow = ({ from, weight }: Link) => (damping * (ranks[from] ?? 0) * weight) / (outgoing[from] ?? 1);
  for (let round = 0; round < 8; round++) {
    const next = [...interest];
    for (const link of links) next[link.to] = (next[link.to] ?? 0) + flow(link);
    ranks = next;
  }
  const inflow = new Map<Definition, number>();
  for (const link of links) inflow.set(link.definition, (inflow.get(link.definition) ?? 0) + flow(link));
  return { ranks, outgoing, inflow };
}
