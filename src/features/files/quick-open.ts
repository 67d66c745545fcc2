import { expectFolder } from '../../platform/paths.ts';
import { matchFiles } from '../../workspace/files/file-search.ts';
import { existingFiles } from './view-file.ts';

/** Scores run from 0 to 1. */
const closeMatch = 0.5;

/** A recent file is offered even if git ignores it, or if it is newer than the listing. */
export async function quickOpen(root: string, query: string, recent: string[]): Promise<string[]> {
  expectFolder(root);
  const [{ default: fuzzysort }, known, matches] = await Promise.all([
    import('fuzzysort'),
    existingFiles(root, recent),
    matchFiles(root, query),
  ]);
  // Letters that are only strewn along a recent path must not outrank a file of that very name.
  const fits = (path: string) => !query || (fuzzysort.single(query, path)?.score ?? 0) >= closeMatch;
  return [...new Set([...known.filter(fits), ...matches])];
}
