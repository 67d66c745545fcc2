// Finds what has changed in a project since it last looked, and stores it. git's index only says where to look.
import type { Stats } from 'node:fs';
import path from 'node:path';
import type { FileChange } from '../../protocol/changes.ts';
import { Problem } from '../../protocol/problem.ts';
import { canStore, isRealFolder, modeOf, statFile } from './files.ts';
import { fromNulList, toNulList } from './git.ts';
import { type Shadow, versionOf } from './shadow.ts';

export interface Scan {
  files: FileChange[];
  uncovered: string[];
}

const mostFiles = 200_000;
const mostBytes = 1024 ** 3;
/** git does not look inside a nested repository until its index has an entry there. */
const opener = '.sightline-nested';
const emptyBlob = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';
/** git may compare times to the second, so it can miss a second change to a file that is this new. */
const recentMs = 2000;

const tooLarge = (what: string) =>
  new Problem('checkpoint.large', `the folder has over ${what} that git does not ignore`);
const isOpener = (name: string) => name.endsWith(`/${opener}`);

function* batches<Item>(items: Item[], size: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}

export class Scanner {
  readonly #versions = new Map<string, string>();
  /** Files that exist but are not stored. */
  readonly #leftOut = new Set<string>();
  /** Files that git cannot be relied on to report, with the time of their last known change. */
  readonly #watched = new Map<string, number | undefined>();
  #scannedAt = 0;

  constructor(
    private readonly root: string,
    private readonly shadow: Shadow,
    private readonly isSecret: (file: string) => boolean,
  ) {}

  /** Takes in a write that is accounted for, so that the next scan does not report it. */
  accept({ path: name, after }: FileChange): void {
    if (path.isAbsolute(name)) return;
    this.#set(name, after);
    this.#watched.set(name, undefined);
  }

  /** The first scan reports nothing. After one that fails, the scanner must not be used again. */
  async scan(): Promise<Scan> {
    const [since, startedAt] = [this.#scannedAt, Date.now()];
    const [suspects, watched, indexed] = await Promise.all([
      this.#suspects(),
      this.#stat([...this.#watched.keys()]),
      since ? new Map<string, string>() : this.#indexed(),
    ]);
    for (const [name, stats] of watched) {
      const known = this.#watched.get(name);
      if (!stats || stats.ctimeMs !== known) suspects.add(name);
      else if (this.#leftOut.has(name)) suspects.delete(name);
      else if (known < startedAt - recentMs) this.#watched.delete(name);
    }
    if (suspects.size + Math.max(indexed.size, this.#versions.size) > mostFiles) throw tooLarge('200,000 files');

    const found = await this.#stat([...new Set([...suspects, ...indexed.keys()])]);
    const wereLeftOut = new Set(this.#leftOut);
    const stored = await this.#sort(found, startedAt);
    const ids = await this.#store(stored, suspects, found, indexed);

    const scan: Scan = { files: [], uncovered: [] };
    const rulesChanged = [...suspects].some((name) => path.basename(name) === '.gitignore');
    for (const [name, stats] of found) {
      const id = stored.has(name) && ids.get(name);
      const [before, after] = [this.#versions.get(name), stats && id ? versionOf(modeOf(stats), id) : undefined];
      this.#set(name, after);
      // A file that has only ceased to be ignored is not new, and undoing must not delete it.
      const revealed = rulesChanged && !before && stats && (stats.birthtimeMs || stats.ctimeMs) < since;
      if (!since || revealed) continue;
      if (!wereLeftOut.has(name) && !this.#leftOut.has(name)) {
        if (before !== after) scan.files.push({ path: name, before, after });
      } else if (!this.isSecret(path.join(this.root, name))) scan.uncovered.push(name);
    }
    this.#scannedAt = startedAt;
    return scan;
  }

  #set(name: string, version: string | undefined): void {
    if (version) this.#versions.set(name, version);
    else this.#versions.delete(name);
  }

  async #suspects(): Promise<Set<string>> {
    const [changed, added] = await Promise.all([this.shadow.git(['diff-files', '--name-only', '-z']), this.#added()]);
    return new Set([...fromNulList(changed), ...added].filter((name) => !isOpener(name)));
  }

  async #added(opened: string[] = []): Promise<string[]> {
    const names = fromNulList(await this.shadow.git(['ls-files', '--others', '--exclude-standard', '-z']));
    const nested = names.filter((name) => name.endsWith('/') && !opened.includes(name));
    if (nested.length === 0) return names;
    const entries = nested.map((folder) => `100644 ${emptyBlob}\t${folder}${opener}`);
    await this.shadow.git(['update-index', '--replace', '-z', '--index-info'], toNulList(entries));
    return this.#added([...opened, ...nested]);
  }

  /** The id of each file in the index, or at least of those named. */
  async #indexed(names: string[] = []): Promise<Map<string, string>> {
    const output = await this.shadow.git(['ls-files', '--stage', '-z', '--', ...(names.length > 50 ? [] : names)]);
    const entries = fromNulList(output).map((line) => [line.slice(50), line.slice(7, 47)] as const);
    return new Map(entries.filter(([name]) => !isOpener(name)));
  }

  async #stat(names: string[]): Promise<Map<string, Stats | undefined>> {
    const folders = new Map<string, Promise<boolean>>();
    const isReal = (folder: string) => {
      const real = folders.get(folder) ?? isRealFolder(folder);
      folders.set(folder, real);
      return real;
    };
    const found = new Map<string, Stats | undefined>();
    for (const batch of batches(names, 200)) {
      const stats = await Promise.all(batch.map((name) => statFile(path.join(this.root, name), isReal)));
      for (const [index, name] of batch.entries()) found.set(name, stats[index]);
    }
    return found;
  }

  /** Returns the files that may be stored, and remembers the others. */
  async #sort(found: Map<string, Stats | undefined>, now: number): Promise<Set<string>> {
    const stored = new Set<string>();
    let bytes = 0;
    for (const batch of batches([...found], 200)) {
      for (const [name, stats] of batch) {
        const file = path.join(this.root, name);
        this.#leftOut.delete(name);
        this.#watched.delete(name);
        if (!stats) continue;
        if (!this.isSecret(file) && (await canStore(file, stats))) {
          stored.add(name);
          bytes += stats.size;
        } else this.#leftOut.add(name);
        if (!stored.has(name) || stats.ctimeMs > now - recentMs) this.#watched.set(name, stats.ctimeMs);
      }
      await new Promise(setImmediate);
    }
    if (bytes > mostBytes) throw tooLarge('1 GB of files');
    return stored;
  }

  async #store(
    stored: Set<string>,
    suspects: Set<string>,
    found: Map<string, Stats | undefined>,
    indexed: Map<string, string>,
  ): Promise<Map<string, string>> {
    const { git } = this.shadow;
    const gone = [...found.keys()].filter((name) => !stored.has(name));
    if (gone.length > 0) await git(['update-index', '--force-remove', '-z', '--stdin'], toNulList(gone));
    const changed = [...stored].filter((name) => suspects.has(name));
    if (changed.length === 0) return indexed;
    // With this setting many files go into one pack, which is far quicker than a loose object each.
    const packed = changed.length > 200 ? ['-c', 'core.bigFileThreshold=1'] : [];
    for (const batch of batches(changed, 5000)) {
      await git([...packed, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'], toNulList(batch));
    }
    for (const name of changed) this.shadow.bytes += found.get(name)?.size ?? 0;
    return this.#indexed([...stored]);
  }
}
