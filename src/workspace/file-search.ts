import { displayPath } from './paths.ts';
import { listFiles } from './ripgrep.ts';

const mostMatches = 30;
/** A listing serves the keystrokes of one mention, and is then made afresh. */
const listingLifeMs = 5000;
const listings = new Map<string, Promise<string[]>>();

async function list(root: string): Promise<string[]> {
  const files: string[] = [];
  for await (const file of listFiles(root, AbortSignal.timeout(30_000))) files.push(displayPath(root, file));
  return files;
}

/** The project's files whose paths best match what has been typed. */
export async function matchFiles(root: string, query: string): Promise<string[]> {
  let listing = listings.get(root);
  if (!listing) {
    listing = list(root).finally(() => setTimeout(() => listings.delete(root), listingLifeMs).unref());
    listings.set(root, listing);
  }
  const [{ default: fuzzysort }, files] = await Promise.all([import('fuzzysort'), listing]);
  if (!query)
    return files
      .slice(0, 1000)
      .sort((a, b) => a.split('/').length - b.split('/').length)
      .slice(0, mostMatches);
  return fuzzysort.go(query, files, { limit: mostMatches }).map((match) => match.target);
}
