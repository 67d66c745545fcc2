import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { unsearched } from '../held-files/protected-names.ts';

/** Folders are searched nearest first, so this limit only cuts off the deepest ones. */
const mostFolders = 20_000;
/** A folder changed this recently may change again without its time moving. */
const settleMs = 2000;
const sliceMs = 8;
/** How long a cached listing is trusted for folders beyond `alwaysChecked`. */
const trustMs = 30_000;

interface Listing {
  changed: number;
  checked: number;
  folders: string[];
  found: string[];
}

interface FindOptions {
  except?: Set<string>;
  /** How many of the nearest folders must be up to date. By default all are. */
  alwaysChecked?: number;
}

/** Finds files and folders by name. After the first search it costs one `stat` a folder, and never blocks for long. */
export class FileFinder {
  readonly #listings = new Map<string, Listing>();

  constructor(
    private readonly root: string,
    /** A folder that matches is returned and not entered. */
    private readonly wanted: (file: string) => boolean,
  ) {}

  async find({ except, alwaysChecked = mostFolders }: FindOptions = {}): Promise<string[]> {
    const found: string[] = [];
    const folders = [this.root];
    let sliceEnd = performance.now() + sliceMs;
    const trustedSince = performance.now() - trustMs;
    for (const [position, folder] of folders.entries()) {
      const known = position < alwaysChecked ? undefined : this.#listings.get(folder);
      const listing = known && known.checked > trustedSince ? known : this.#list(folder);
      for (const file of listing?.found ?? []) found.push(file);
      for (const inner of listing?.folders ?? [])
        if (folders.length < mostFolders && !except?.has(inner)) folders.push(inner);
      if (performance.now() > sliceEnd) {
        await pause();
        sliceEnd = performance.now() + sliceMs;
      }
    }
    return found;
  }

  #list(folder: string): Listing | undefined {
    let entries: fs.Dirent[];
    let changed: number;
    try {
      changed = fs.statSync(folder).ctimeMs;
      const known = this.#listings.get(folder);
      if (known?.changed === changed) return Object.assign(known, { checked: performance.now() });
      entries = fs.readdirSync(folder, { withFileTypes: true });
    } catch {
      this.#listings.delete(folder);
      return undefined;
    }
    const listing: Listing = { changed, checked: performance.now(), folders: [], found: [] };
    for (const entry of entries) {
      const file = path.join(folder, entry.name);
      if (this.wanted(file)) listing.found.push(file);
      else if (entry.isDirectory() && !unsearched.has(entry.name)) listing.folders.push(file);
    }
    if (Date.now() - changed > settleMs) this.#listings.set(folder, listing);
    else this.#listings.delete(folder);
    return listing;
  }
}
