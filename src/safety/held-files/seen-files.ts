// The disk as the user last saw it. Whatever loads a set-up reads through this, and so never gets a held file's new content.
import fs from 'node:fs';
import path from 'node:path';
import type { z } from 'zod';
import { readJsonFile, readTextFile } from '../../platform/json-file.ts';
import { isInside, resolvePath, statsOf } from '../../platform/paths.ts';
import { foldsCase, isFileName } from './protected-names.ts';
import { allRecords, copiesOf, covers, type HoldRecord } from './record.ts';

const mostLinks = 40;
const separator = path.sep === '/' ? '/' : /[\\/]/;

/** What one name stands for. `source` is where its content is. A `detached` folder is no longer a folder on disk. */
type Entry = { link: string } | { source?: string; detached?: boolean };

const indexes = new WeakMap<HoldRecord, ReturnType<typeof buildIndex>>();

function buildIndex({ root, seen, held }: HoldRecord) {
  const key = foldsCase(root) ? (file: string) => file.toLowerCase() : (file: string) => file;
  const children = new Map<string, Set<string>>();
  for (const file of Object.keys(seen)) {
    for (let inner = file; inner !== root && isInside(root, inner); inner = path.dirname(inner)) {
      const folder = key(path.dirname(inner));
      children.set(folder, (children.get(folder) ?? new Set<string>()).add(path.basename(inner)));
    }
  }
  const versions = new Map(Object.entries(seen).map(([file, version]) => [key(file), version]));
  const heldKeys = Object.keys(held).map(key);
  return {
    versionOf: (file: string) => versions.get(key(file)),
    namesIn: (folder: string) => [...(children.get(key(folder)) ?? [])],
    isHeld: (file: string) => heldKeys.includes(key(file)),
    holdsBelow: (folder: string) => heldKeys.some((file) => file.startsWith(key(folder) + path.sep)),
  };
}

function indexOf(record: HoldRecord) {
  const index = indexes.get(record) ?? buildIndex(record);
  indexes.set(record, index);
  return index;
}

/**
 * A held file appears as its earlier version. While a command may be at work, so does every protected file, since it
 * could change between a check and a read. Make one for each reading: it does not follow later changes.
 */
export class SeenFiles {
  readonly #home: string;
  readonly #records: HoldRecord[];

  /** `home` is Sightline's data folder. Without one, this is the disk as it is. */
  constructor(home?: string) {
    this.#records = home === undefined ? [] : allRecords(home);
    this.#home = home === undefined || this.#records.length === 0 ? '' : resolvePath('/', path.resolve(home));
  }

  /** Where a path led, with every link resolved. `base` is where a relative one starts. */
  real(file: string, base = '/'): string {
    if (this.#records.length === 0) return resolvePath(base, file);
    const start = /^~(?=$|[\\/])/.test(file) ? resolvePath('/', '~') + file.slice(1) : file;
    return this.#walk(path.isAbsolute(start) ? start : `${base}${path.sep}${start}`).real;
  }

  /** The file on disk that has this one's content. Undefined, or a missing file, when there was none. */
  source(file: string): string | undefined {
    return this.#records.length === 0 ? file : this.#walk(file).source;
  }

  stats(file: string): fs.Stats | undefined {
    const source = this.source(file);
    return source !== undefined && fs.existsSync(source) ? fs.statSync(source, { throwIfNoEntry: false }) : undefined;
  }

  exists(file: string): boolean {
    const source = this.source(file);
    return source !== undefined && fs.existsSync(source);
  }

  isLink(file: string): boolean {
    const folder = this.#walk(path.dirname(file));
    return 'link' in this.#entry(path.join(folder.real, path.basename(file)), folder.detached);
  }

  /** Throws as `readdirSync` does. */
  list(folder: string): string[] {
    if (this.#records.length === 0) return fs.readdirSync(folder);
    const { real, source, detached } = this.#walk(folder);
    if (source === undefined) return [];
    const indexes = this.#records.map(indexOf);
    const names = new Set([
      ...(detached ? [] : fs.readdirSync(source)),
      ...indexes.flatMap((one) => one.namesIn(real)),
    ]);
    return [...names].filter((name) => {
      const file = path.join(real, name);
      const entry = this.#entry(file, detached);
      if ('link' in entry) return true;
      if (entry.source === undefined || !statsOf(entry.source)) return false;
      // A folder that only held files have brought was not there.
      return (
        !indexes.some((one) => one.holdsBelow(file)) || !this.stats(file)?.isDirectory() || this.list(file).length > 0
      );
    });
  }

  text(file: string): string | undefined {
    const source = this.source(file);
    return source === undefined ? undefined : readTextFile(file, source);
  }

  json<Schema extends z.ZodType>(file: string, schema: Schema): z.infer<Schema> | undefined {
    const source = this.source(file);
    return source === undefined ? undefined : readJsonFile(file, schema, source);
  }

  #walk(file: string): { real: string; source?: string; detached?: boolean } {
    const partsOf = (target: string) => target.slice(path.parse(target).root.length).split(separator);
    const left = partsOf(file);
    let real = path.parse(file).root;
    let found: { source?: string; detached?: boolean } = { source: real };
    let links = 0;
    for (let name = left.shift(); name !== undefined; name = left.shift()) {
      if (name === '' || name === '.') continue;
      const next = path.join(real, name);
      const entry = found.source === undefined ? {} : this.#entry(next, found.detached && name !== '..');
      if (!('link' in entry)) [real, found] = [next, entry];
      else if (++links > mostLinks) return { real: next };
      else {
        left.unshift(...partsOf(entry.link));
        if (!path.isAbsolute(entry.link)) continue;
        real = path.parse(entry.link).root;
        found = { source: real };
      }
    }
    return { real, ...found };
  }

  /** The parent folder of `file` must be a real path. */
  #entry(file: string, inDetached = false): Entry {
    const stats = inDetached ? undefined : statsOf(file);
    for (const record of this.#records) {
      if (file === record.root || !isInside(record.root, file)) continue;
      const index = indexOf(record);
      const watched = record.watchers.length > 0;
      const version = index.versionOf(file);
      const held = index.isHeld(file);
      if (version && (held || watched || inDetached)) {
        if (version.type === 'link') return { link: version.target };
        if (version.type === 'file') return { source: path.join(copiesOf(this.#home, record.root), version.hash) };
        return { source: held || stats?.isSymbolicLink() ? undefined : file };
      }
      if (index.namesIn(file).length > 0) {
        const stands = stats?.isDirectory() || !(watched || index.holdsBelow(file));
        // Any folder will do to answer for one that is gone.
        if (!stands) return { source: this.#home, detached: true };
      } else if (held) return {};
      else if (watched && (!stats?.isDirectory() || isFileName(file)) && covers(record, this.#home, file)) return {};
    }
    if (inDetached) return {};
    return stats?.isSymbolicLink() ? { link: fs.readlinkSync(file) } : { source: file };
  }
}
