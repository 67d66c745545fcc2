// Reads the folders that are open in the tree. It reaches no further than the viewer does.
import { hash } from 'node:crypto';
import type { Dirent } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { expectFolder, type Folders, targetStatsOf } from '../../platform/paths.ts';
import { type FolderEntry, type FolderListing, inTreeOrder } from '../../protocol/files.ts';
import { causeOf, sentence } from '../../protocol/problem.ts';
import { isSecretPath } from '../../safety/secrets/secret-files.ts';
import { placeInside } from './view-file.ts';

const mostEntries = 20_000;
/** A file that changed this recently may change again without its time moving. */
const settleMs = 1500;

function entryOf(root: string, folder: string, found: Dirent): FolderEntry {
  const { name } = found;
  if (!found.isSymbolicLink()) return found.isDirectory() ? { name, isFolder: true } : { name };
  const target = placeInside(root, path.join(folder, name));
  return { name, isLink: true, ...(target && targetStatsOf(target)?.isDirectory() && { isFolder: true }) };
}

async function listFolder({ root, home }: Folders, name: string): Promise<FolderListing | undefined> {
  const folder = placeInside(root, name);
  if (!folder) return { entries: [], problem: 'It leads outside the project.' };
  if (!targetStatsOf(folder)?.isDirectory()) return undefined;
  if (name && isSecretPath(folder, home)) return { entries: [], problem: 'It holds secrets.' };
  try {
    const entries = (await fs.readdir(folder, { withFileTypes: true }))
      .filter((found) => found.name !== '.git')
      .map((found) => entryOf(root, folder, found))
      .sort(inTreeOrder);
    const more = entries.length - mostEntries;
    return more > 0 ? { entries: entries.slice(0, mostEntries), more } : { entries };
  } catch (error) {
    return { entries: [], problem: sentence(causeOf(error)) };
  }
}

export async function listFolders(folders: Folders, names: string[]): Promise<[string, FolderListing][]> {
  expectFolder(folders.root);
  const listings: [string, FolderListing][] = [];
  for (const name of names) {
    const listing = await listFolder(folders, name);
    if (listing) listings.push([name, listing]);
  }
  return listings;
}

export async function stampOf(root: string, names: string[]): Promise<string> {
  const stamps = names.map(async (name) => {
    const place = placeInside(root, name);
    const stats = place && (await fs.stat(place).catch(() => undefined));
    return stats && [stats.ino, stats.size, stats.ctimeMs, Date.now() - stats.ctimeMs < settleMs];
  });
  return hash('sha256', JSON.stringify(await Promise.all(stamps)));
}
