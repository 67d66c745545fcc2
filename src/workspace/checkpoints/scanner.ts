// Finds what has changed in a project since it last looked, and stores it. Starting git takes longer than checking a
// few thousand files here, so git and its index are used only for many files at once.
import { realpathSync, type Stats } from 'node:fs';
import path from 'node:path';
import { statsOf } from '../../platform/paths.ts';
import type { FileChange } from '../../protocol/events/changes.ts';
import { FileLister, folderOf, isSettled, sameStamp, tooLarge, visitYielding } from './file-lister.ts';
import { canStore, modeOf, readContent } from './files.ts';
import { MoveDetector } from './move-detector.ts';
import { type ShadowGit, versionOf } from './shadow-git.ts';

export interface Scan {
  files: FileChange[];
  uncovered: string[];
  /** The `files` that were moved in rather than created. */
  arrived?: string[];
  /** The commit that was checked out before the changes. */
  head?: string;
}

type Found = Map<string, Stats | undefined>;

const mostBytes = 1024 ** 3;
/** Beyond this many files, git finds the changed ones. */
const mostWatched = 3000;
/** Beyond this many changed files, git stores them. */
const mostPut = 20;
/** git may compare times to the second, so it can miss a second change to a file that is this new. */
const recentMs = 2000;

function isReal(folder: string): boolean {
  try {
    return realpathSync.native(folder) === folder;
  } catch {
    return false;
  }
}

export class Scanner {
  readonly moves: MoveDetector;
  readonly #lister: FileLister;
  readonly #versions = new Map<string, string>();
  /** Files that exist but are not stored. */
  readonly #leftOut = new Set<string>();
  /** Files that are checked here and not by git, with their stamps. One without a stamp is read again. */
  readonly #watched: Found = new Map();
  /** Watched files that are up to date in git's index, so git could watch them instead. */
  readonly #indexed = new Set<string>();
  #gitWatches = false;
  #scannedAt = 0;

  constructor(
    private readonly root: string,
    private readonly shadow: ShadowGit,
    private readonly isSecret: (file: string) => boolean,
  ) {
    this.moves = new MoveDetector(root);
    this.#lister = new FileLister(root, (names) => shadow.ignoredAmong(names));
  }

  /** Records a known write, so that the next scan does not report it. */
  accept({ path: name, after }: FileChange): void {
    if (path.isAbsolute(name)) return;
    this.#set(name, after);
    this.#watched.set(name, undefined);
    this.#indexed.delete(name);
    this.moves.rewritten(name);
  }

  /** The first scan reports nothing. After one that fails, the scanner must not be used again. */
  async scan(): Promise<Scan> {
    const [since, startedAt] = [this.#scannedAt, Date.now()];
    const { found, ids } = await (since ? this.#findChanged() : this.#findAll());
    const wereLeftOut = new Set(this.#leftOut);
    const versions = await this.#store(await this.#storable(found, startedAt), found, ids);

    const scan: Scan = { files: [], uncovered: [] };
    const revealed: string[] = [];
    await visitYielding(found, ([name, stats]) => {
      const [before, after] = [this.#versions.get(name), versions.get(name)];
      this.#set(name, after);
      if (!since) return;
      // A file that has ceased to be ignored is not new, even if it was rewritten, and undoing must not delete it.
      if (!before && stats && this.#lister.wasIgnored(name)) {
        if (!after || !this.moves.isTouched(stats)) return;
        revealed.push(name);
      }
      if (!wereLeftOut.has(name) && !this.#leftOut.has(name)) {
        if (before !== after) scan.files.push({ path: name, before, after });
      } else if (!this.isSecret(path.join(this.root, name))) scan.uncovered.push(name);
    });
    if (scan.files.length > 0) {
      const vanished = [...this.#lister.vanished(), ...[...wereLeftOut].filter((name) => !this.#watched.has(name))];
      const arrived = this.moves.movedIn({ files: scan.files, found, stored: this.#versions, vanished });
      if (arrived.length + revealed.length > 0) scan.arrived = [...new Set([...arrived, ...revealed])];
    }
    this.moves.remember(found, startedAt);
    this.#leaveToGit(startedAt);
    this.#scannedAt = startedAt;
    return scan;
  }

  #set(name: string, version: string | undefined): void {
    if (version) this.#versions.set(name, version);
    else this.#versions.delete(name);
  }

  /** `ids` has the files that an earlier run stored and that have not changed since. */
  async #findAll(): Promise<{ found: Found; ids?: Map<string, string> }> {
    const [files, ids] = await Promise.all([this.#lister.files(), this.shadow.indexed()]);
    // Stamped first, so that a change after git has looked is seen by the next scan.
    const found = await this.#stamp(new Set([...files, ...ids.keys()]));
    if (ids.size > 0) for (const name of await this.shadow.changed()) ids.delete(name);
    return { found, ids };
  }

  async #findChanged(): Promise<{ found: Found; ids?: undefined }> {
    const [changed, files] = await Promise.all([this.#gitWatches ? this.shadow.changed() : [], this.#lister.files()]);
    const added = files.filter((name) => !this.#versions.has(name));
    const found = await this.#stamp(new Set([...changed, ...added, ...this.#watched.keys()]));
    for (const [name, known] of this.#watched) if (known && sameStamp(known, found.get(name))) found.delete(name);
    return { found };
  }

  /** A name maps to undefined unless a file or a link is there, with no link on the way to it. */
  async #stamp(names: Set<string>): Promise<Found> {
    const found: Found = new Map();
    await visitYielding(names, (name) => {
      const [stats, folder] = [statsOf(`${this.root}/${name}`), folderOf(name)];
      const isFile = stats?.isFile() || stats?.isSymbolicLink();
      const reached = isFile && (this.#lister.entered(folder) || isReal(path.resolve(this.root, folder)));
      found.set(name, reached ? stats : undefined);
    });
    return found;
  }

  /** Returns the files that may be stored, and remembers the others. */
  async #storable(found: Found, now: number): Promise<Map<string, Stats>> {
    const open: [string, Stats][] = [];
    await visitYielding(found, ([name, stats]) => {
      for (const kept of [this.#leftOut, this.#watched, this.#indexed]) kept.delete(name);
      if (!stats) return;
      this.#watched.set(name, stats);
      if (this.isSecret(path.join(this.root, name))) this.#leftOut.add(name);
      else open.push([name, stats]);
    });
    const stored = new Map<string, Stats>();
    let bytes = 0;
    for (const [name, stats] of open) {
      if (await canStore(`${this.root}/${name}`, stats)) {
        stored.set(name, stats);
        bytes += stats.size;
        if (!isSettled(stats, now)) this.#watched.set(name, undefined);
      } else this.#leftOut.add(name);
    }
    if (bytes > mostBytes) throw tooLarge('1 GB of files');
    return stored;
  }

  /** Returns each file's version. Only the first scan passes `known`, and it always updates the index. */
  async #store(stored: Map<string, Stats>, found: Found, known?: Map<string, string>): Promise<Map<string, string>> {
    let added: Map<string, string> | undefined;
    if (known || found.size > mostPut) {
      // Entries are removed first, because git misses a change that keeps the size and falls in the same second.
      await this.shadow.remove([...found.keys()].filter((name) => !known || !stored.has(name)));
      const changed = [...stored].filter(([name]) => !known?.has(name));
      if (changed.length > 0) added = await this.shadow.add(changed);
    }
    const versions = new Map<string, string>();
    for (const [name, stats] of stored) {
      const id = known?.get(name) ?? added?.get(name);
      if (id) this.#indexed.add(name);
      const version = id ? versionOf(modeOf(stats), id) : await this.#put(name, stats);
      if (version) versions.set(name, version);
    }
    return versions;
  }

  /** Undefined when the file has just gone. */
  async #put(name: string, stats: Stats): Promise<string | undefined> {
    const content = await readContent(path.join(this.root, name), stats).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    return content ? this.shadow.put(content) : undefined;
  }

  #leaveToGit(now: number): void {
    this.#gitWatches ||= this.#watched.size > mostWatched;
    if (!this.#gitWatches) return;
    for (const name of this.#indexed) {
      if ((this.#watched.get(name)?.ctimeMs ?? now) > now - recentMs) continue;
      this.#watched.delete(name);
      this.#indexed.delete(name);
    }
  }
}
