import { displayPath } from '../../platform/paths.ts';
import { serve } from '../../platform/workers.ts';
import { loadOutlines, type Sources } from './outlines.ts';
import { type Focus, rankDefinitions } from './rank.ts';
import { pathWeight, wordsOf } from './relevance.ts';
import { renderMap } from './render.ts';

export interface MapJob extends Sources, Focus {
  mostFiles: number;
  /** The most characters that the map may take. */
  room: number;
}
export type RepoMapApi = { draw: typeof draw };

async function draw(job: MapJob) {
  const files = mostWantedFirst(job).slice(0, job.mostFiles);
  const { outlines, counts } = await loadOutlines({ ...job, files });
  const ranked = rankDefinitions(outlines, job);
  return {
    ...renderMap(ranked, outlines, job.root, job.room),
    ...counts,
    definitions: ranked.length,
    files: outlines.size,
    excess: job.files.length - files.length,
  };
}

/** Decides what is left out of a tree that is too large: tests, and what is deep down and far from the task. */
function mostWantedFirst({ files, folder, task, seen }: MapJob): string[] {
  const words = new Set(wordsOf(task));
  const known = new Set(seen);
  const want = (file: string) => {
    const relative = displayPath(folder, file);
    const matches = wordsOf(relative).filter((word) => words.has(word)).length;
    return known.has(file) ? 1000 : (pathWeight(relative, words) * (1 + 10 * matches)) / relative.split('/').length;
  };
  const wanted = files.toSorted().map((file) => ({ file, want: want(file) }));
  return wanted.sort((a, b) => b.want - a.want).map(({ file }) => file);
}

serve({ draw });
