import { displayPath } from '../../platform/paths.ts';
import type { Definition, Outline } from './outline.ts';
import type { Ranked } from './rank.ts';

const row = ({ line, parent, signature }: Definition) => `${line}\t${parent === undefined ? '' : '  '}${signature}`;

/** The best definitions that fit in `room` characters, each under its file and class. The best file is first. */
export function renderMap(ranked: Ranked[], outlines: Map<string, Outline>, root: string, room: number) {
  const chosen = new Map<string, Set<Definition>>();
  const merit = new Map<string, number>();
  let left = room;
  for (const { file, definition, score } of ranked) {
    const shown = chosen.get(file) ?? new Set();
    const added = withParents(definition, outlines.get(file)?.definitions ?? []).filter((each) => !shown.has(each));
    const lines = [...(shown.size === 0 ? [displayPath(root, file)] : []), ...added.map(row)];
    left -= lines.reduce((sum, line) => sum + line.length + 1, 0);
    if (left < 0) break;
    for (const each of added) shown.add(each);
    chosen.set(file, shown);
    merit.set(file, Math.hypot(merit.get(file) ?? 0, score));
  }
  const bestFirst = [...chosen].sort(([a], [b]) => (merit.get(b) ?? 0) - (merit.get(a) ?? 0));
  const lines = bestFirst.flatMap(([file, shown]) => [
    displayPath(root, file),
    ...[...shown].sort((a, b) => a.line - b.line).map(row),
  ]);
  return { text: lines.join('\n'), shown: lines.length - chosen.size, shownFiles: chosen.size };
}

function withParents(definition: Definition, all: Definition[]): Definition[] {
  const parent = all[definition.parent ?? -1];
  return parent && parent.line < definition.line ? [...withParents(parent, all), definition] : [definition];
}
