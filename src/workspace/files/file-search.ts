import { setImmediate as pause } from 'node:timers/promises';
import { displayPath } from '../../platform/paths.ts';
import { listFiles } from './ripgrep.ts';

const mostMatches = 30;
/** This low a score still lets `viewr` find `file-viewer.tsx`. */
const threshold = 0.25;
/** Paths are matched in batches, so that a large repository does not block the engine. */
const sliceLength = 2000;
/** A listing is reused while the user types one mention. */
const listingLifeMs = 5000;
const listings = new Map<string, Promise<string[]>>();

async function list(root: string): Promise<string[]> {
  const files: string[] = [];
  for await (const file of listFiles(root, AbortSignal.timeout(30_000))) files.push(displayPath(root, file));
  return files;
}

/** The paths of the project's files, as they were at most a few seconds ago. */
export function projectFiles(root: string): Promise<string[]> {
  let listing = listings.get(root);
  if (!listing) {
    listing = list(root).finally(() => setTimeout(() => listings.delete(root), listingLifeMs).unref());
    listings.set(root, listing);
  }
  return listing;
}

/** The project's files whose paths best match what has been typed. */
export async function matchFiles(root: string, query: string): Promise<string[]> {
  const [{ default: fuzzysort }, files] = await Promise.all([import('fuzzysort'), projectFiles(root)]);
  if (!query)
    return files
      .slice(0, 1000)
      .sort((a, b) => a.split('/').length - b.split('/').length)
      .slice(0, mostMatches);
  const matches: { target: string; score: number }[] = [];
  for (let from = 0; from < files.length; from += sliceLength) {
    const found = fuzzysort.go(query, files.slice(from, from + sliceLength), { limit: mostMatches, threshold });
    matches.push(...found.map(({ target, score }) => ({ target, score })));
    await pause();
  }
  return matches
    .sort((a, b) => b.score - a.score)
    .slice(0, mostMatches)
    .map(({ target }) => target);
}
