// Lists a project's files, except those that git ignores. An unchanged folder costs one `lstat`.
import { type Dirent, readdirSync, type Stats } from 'node:fs';
import { setImmediate as pause } from 'node:timers/promises';
import { statsOf } from '../../platform/paths.ts';
import { Problem } from '../../protocol/problem.ts';

/** Names are relative to the project. A folder's ends in a slash, and the project's own is empty. */
interface Listing {
  /** Absent while the folder's last change is too recent for the stamp to be trusted. */
  stamp?: Stats;
  /** The stamp of the folder's .gitignore, and whether that was too new to be trusted. */
  rules?: Stats;
  freshRules: boolean;
  names: string[];
  ignored: Set<string>;
}

const mostFiles = 200_000;

export const tooLarge = (what: string): Problem =>
  new Problem('checkpoint.large', `the folder has over ${what} that git does not ignore`);

export const folderOf = (name: string): string => name.slice(0, name.lastIndexOf('/', name.length - 2) + 1);

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    // A passing failure, such as too many open files, must not make a folder's files look deleted.
    if (/^(ENOENT|ENOTDIR|EACCES|EPERM|ELOOP|ENAMETOOLONG)$/.test((error as NodeJS.ErrnoException).code ?? ''))
      return [];
    throw error;
  }
}

export class FileLister {
  #listings = new Map<string, Listing>();
  #earlier = new Map<string, Listing>();
  #excludes?: Stats;

  constructor(
    private readonly root: string,
    private readonly ignoredAmong: (names: string[]) => Promise<string[]>,
  ) {}

  /** Whether the latest listing entered this folder. Listings never follow links. */
  entered(folder: string): boolean {
    return this.#listings.has(folder);
  }

  /** Whether the previous listing ignored this name, or a folder above it. */
  wasIgnored(name: string): boolean {
    const folder = folderOf(name);
    return this.#earlier.get(folder)?.ignored.has(name) ?? (folder !== '' && this.wasIgnored(folder));
  }

  /** The names that the previous listing ignored, and that are gone from the latest. */
  vanished(): string[] {
    return [...this.#earlier].flatMap(([folder, listing]) => {
      const now = this.#listings.get(folder);
      if (now === listing || listing.ignored.size === 0) return [];
      const present = new Set(now?.names);
      return [...listing.ignored].filter((name) => !present.has(name));
    });
  }

  /** Links count as files. Nested repositories are entered like any folder. */
  async files(): Promise<string[]> {
    const excludes = statsOf(`${this.root}/.git/info/exclude`);
    const newExcludes = !sameStamp(excludes, this.#excludes);
    this.#excludes = excludes;
    const listings = new Map<string, Listing>();
    const files: string[] = [];
    /** Folders in which git's earlier answers may no longer hold. */
    const outdated = new Set(newExcludes ? [''] : []);
    // git is asked once for each level that has new names, so that an ignored folder is never entered.
    for (let level = ['']; level.length > 0; ) {
      const unjudged: string[] = [];
      await visitYielding(level, (folder) => listings.set(folder, this.#list(folder, outdated, unjudged)));
      const ignored = unjudged.length > 0 ? await this.ignoredAmong(unjudged) : [];
      for (const name of ignored) listings.get(folderOf(name))?.ignored.add(name);
      const next: string[] = [];
      await visitYielding(level, (folder) => {
        const { names, ignored } = listings.get(folder) as Listing;
        for (const name of names) if (!ignored.has(name)) (name.endsWith('/') ? next : files).push(name);
      });
      if (files.length > mostFiles) throw tooLarge('200,000 files');
      level = next;
    }
    [this.#earlier, this.#listings] = [this.#listings, listings];
    return files;
  }

  #list(folder: string, outdated: Set<string>, unjudged: string[]): Listing {
    const [place, known, now] = [`${this.root}/${folder}`, this.#listings.get(folder), Date.now()];
    const stamp = statsOf(place);
    const unmoved = stamp && sameStamp(stamp, known?.stamp);
    const rules = unmoved && !known?.rules ? undefined : statsOf(`${place}.gitignore`);
    const newRules = known !== undefined && !sameStamp(rules, known.rules);
    if (newRules || known?.freshRules || outdated.has(folderOf(folder))) outdated.add(folder);
    const judged = outdated.has(folder) ? undefined : known;
    if (judged && unmoved) return judged;

    const names = entriesOf(place)
      .filter((entry) => entry.isFile() || entry.isSymbolicLink() || entry.isDirectory())
      .filter(({ name }) => name.toLowerCase() !== '.git')
      .map((entry) => `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`);
    const old = new Set(judged?.names);
    for (const name of names) if (!old.has(name)) unjudged.push(name);
    return {
      stamp: stamp && isSettled(stamp, now) ? stamp : undefined,
      rules,
      freshRules: rules !== undefined && !isSettled(rules, now),
      names,
      ignored: new Set(names.filter((name) => judged?.ignored.has(name))),
    };
  }
}

export const sameStamp = (a?: Stats, b?: Stats): boolean =>
  a && b ? a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino : a === b;

/** Whether a stamp is old enough to trust: two changes within one tick of the disk's clock look the same. */
export const isSettled = ({ ctimeMs }: Stats, takenAt: number): boolean =>
  takenAt - ctimeMs > (ctimeMs % 10 === 0 ? 2000 : 20);

const sliceMs = 8;

/** Runs many small synchronous calls, which are cheaper than asynchronous ones, and yields now and then. */
export async function visitYielding<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let sliceEnd = performance.now() + sliceMs;
  for (const item of items) {
    visit(item);
    if (performance.now() < sliceEnd) continue;
    await pause();
    sliceEnd = performance.now() + sliceMs;
  }
}
