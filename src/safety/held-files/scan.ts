// Reads a folder's protected files as they are now, and keeps a copy of each version.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { namesIn, statsOf } from '../../platform/paths.ts';
import { isClutter, isFileName } from './protected-names.ts';
import { copiesOf, type Version } from './record.ts';

const largest = 8 * 1024 * 1024;
/** A file changed this recently may change again without its time moving. */
const settleMs = 2000;
/** A copy younger than this is kept, since another process may be about to record it. */
const spareMs = 3600_000;

export type Versions = Map<string, Version>;

export class Scanner {
  readonly #home: string;
  readonly #copies: string;
  /** Hashes are cached so that an unchanged file costs one `stat`. */
  readonly #hashes = new Map<string, { stamp: string; hash: string }>();
  #grown = false;

  constructor(root: string, home: string) {
    this.#home = home;
    this.#copies = copiesOf(home, root);
  }

  /** Every file and link at or below these paths. No link is followed. */
  scan(places: string[]): Versions {
    const copied = new Set(fs.existsSync(this.#copies) ? fs.readdirSync(this.#copies) : []);
    const found: Versions = new Map();
    const pending = new Set(places);
    for (const file of pending) {
      const stats = file === this.#home ? undefined : statsOf(file);
      if (!stats) continue;
      if (stats.isDirectory() && !isFileName(file)) {
        for (const inner of entriesOf(file)) if (!isClutter(inner)) pending.add(inner);
      } else found.set(file, this.#versionOf(file, stats, copied));
    }
    return found;
  }

  /** Stores a copy, unless it is among those `copied`, and returns its name. */
  keep(bytes: Buffer, copied = new Set<string>()): string {
    const name = hash('sha256', bytes);
    if (copied.has(name)) return name;
    fs.mkdirSync(this.#copies, { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path.join(this.#copies, name), bytes, { mode: 0o600, fsync: false });
    copied.add(name);
    this.#grown = true;
    return name;
  }

  bytesOf(version: Version | undefined): Buffer | undefined {
    return version?.type === 'file' ? fs.readFileSync(path.join(this.#copies, version.hash)) : undefined;
  }

  keepOnly(versions: Version[]): void {
    if (!this.#grown) return;
    this.#grown = false;
    const wanted = new Set(versions.flatMap((version) => (version.type === 'file' ? [version.hash] : [])));
    for (const copy of entriesOf(this.#copies)) {
      if (wanted.has(path.basename(copy))) continue;
      if (Date.now() - (statsOf(copy)?.mtimeMs ?? 0) > spareMs) fs.rmSync(copy, { force: true });
    }
  }

  #versionOf(file: string, stats: fs.Stats, copied: Set<string>): Version {
    const stamp = stats.isDirectory() ? 'folder' : `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const mode = stats.mode & 0o777;
    const known = this.#hashes.get(file);
    if (known?.stamp === stamp && copied.has(known.hash)) return { type: 'file', hash: known.hash, mode };
    let bytes: Buffer;
    try {
      if (stats.isSymbolicLink()) return { type: 'link', target: fs.readlinkSync(file) };
      if (!stats.isFile() || stats.size > largest) return { type: 'other', stamp };
      bytes = readPlain(file);
    } catch {
      return { type: 'other', stamp };
    }
    const name = this.keep(bytes, copied);
    if (Date.now() - stats.ctimeMs > settleMs) this.#hashes.set(file, { stamp, hash: name });
    return { type: 'file', hash: name, mode };
  }
}

/** Opens without following or blocking, since a command may just have put a link or a pipe in the file's place. */
function readPlain(file: string): Buffer {
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  const handle = fs.openSync(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    return fs.readFileSync(handle);
  } finally {
    fs.closeSync(handle);
  }
}

export const entriesOf = (folder: string): string[] => namesIn(folder).map((name) => path.join(folder, name));

/** The links on the way to a path, and then where it ends, which need not exist. */
export function wayTo(file: string, links: string[] = []): string[] {
  const names = file.slice(path.parse(file).root.length).split(path.sep);
  let real = path.parse(file).root;
  for (const [at, name] of names.entries()) {
    const next = path.join(real, name);
    if (statsOf(next)?.isSymbolicLink() && links.length < 40) {
      return wayTo([pointedAt(next, fs.readlinkSync(next)), ...names.slice(at + 1)].join(path.sep), [...links, next]);
    }
    real = next;
  }
  return [...links, real];
}

/** Joined by hand: path.resolve would drop `link/..` before the link is followed. */
export const pointedAt = (link: string, target: string): string =>
  path.isAbsolute(target) ? target : `${path.dirname(link)}${path.sep}${target}`;
