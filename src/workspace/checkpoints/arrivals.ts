// Tells a file that a command made from one that it brought in from where no checkpoint reaches. The second may be the
// only copy of its bytes, so undoing must leave it.
import type { Stats } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { displayPath, statsOf } from '../../platform/paths.ts';
import type { FileChange } from '../../protocol/events/changes.ts';
import { idOf } from './shadow.ts';

interface Evidence {
  files: FileChange[];
  found: Map<string, Stats | undefined>;
  /** Every file that is stored now. */
  stored: Map<string, string>;
  /** Names that were ignored or left out, and are gone. */
  vanished: string[];
}

const mostWords = 300;
/** A file system's clock may lag this far behind. */
const tickMs = 10;

const copiers = new Set(['cp', 'rsync', 'tar', 'bsdtar', 'unzip', '7z', 'curl', 'wget']);
const bystanders = new Set(['cd', 'mkdir', 'chmod', 'ls', 'echo', 'cat', 'head', 'tail', 'wc', 'zcat']);

/** Such a command leaves its sources in place, so the old dates that it gives its files are no sign of a move. */
function onlyCopies(command: string): boolean {
  const programs = command
    .replace(/>&\d|&>/g, '>')
    .split(/[;&|()`\n]/)
    .flatMap((part) => part.trim().split(/\s/)[0] || []);
  const known = programs.every((program) => copiers.has(program) || bystanders.has(program));
  return known && programs.some((program) => copiers.has(program)) && !command.includes('--remove');
}

export class Arrivals {
  readonly #inodes = new Map<string, number>();
  #since = 0;
  /** The files that the running command names, each with the word after it, which may be where it goes. */
  #named = new Map<string, string | undefined>();
  /** It holds for one scan, since a later call that is no command may move a file in. */
  #copying = false;

  constructor(private readonly root: string) {}

  /** A file that is moved and then rewritten looks new, so only the command's words can tell where it came from. */
  expect(command: string, directory = '.'): void {
    const words = [...command.matchAll(/'([^']+)'|"([^"]+)"|[^\s'";&|<>()]+/g)].map(([all, a, b]) => a ?? b ?? all);
    const place = (word: string) => path.resolve(this.root, directory, word.replace(/^~(?=\/)/, os.homedir()));
    const names = words.slice(0, mostWords).map((word) => displayPath(this.root, place(word)));
    const isFile = (name: string) => statsOf(path.resolve(this.root, name))?.isFile();
    this.#copying = onlyCopies(command);
    this.#named = new Map();
    for (const [at, name] of names.entries())
      if (isFile(name) && !this.#named.has(name)) this.#named.set(name, names[at + 1]);
  }

  /** Whether a file has been written since the last scan. */
  isTouched({ mtimeMs }: Stats): boolean {
    return mtimeMs >= this.#since;
  }

  /** Whether a file was there, under some name, before the last scan. */
  isOld({ birthtimeMs }: Stats): boolean {
    return birthtimeMs > 0 && birthtimeMs < this.#since;
  }

  among({ files, found, stored, vanished }: Evidence): string[] {
    const changed = new Set(files.map((file) => file.path));
    const covered = new Set(files.flatMap(({ path: name, before }) => (before && this.#inodes.get(name)) || []));
    const taken = [...this.#named.keys()].filter(
      (name) => !changed.has(name) && !statsOf(path.resolve(this.root, name)),
    );
    const lost = [...vanished, ...taken].map((name) => path.basename(name));
    const isHeir = (name: string) =>
      taken.some((source) => this.#named.get(source) === name) ||
      name.split('/').some((part) => lost.some((old) => part === old || part.startsWith(`${old}.`)));
    const suspects = files.filter(({ path: name, before, after }) => {
      const stats = found.get(name);
      if (!after || !stats || (covered.has(stats.ino) && this.isOld(stats))) return false;
      if (before) return this.#inodes.has(name) && this.isOld(stats);
      // A move from another disk is a copy that keeps the time of the last write. Some disks count that in seconds.
      const slack = stats.ctimeMs % 1000 === 0 ? 2000 : 0;
      return this.isOld(stats) || (!this.#copying && stats.mtimeMs + slack < this.#since) || isHeir(name);
    });
    if (suspects.length === 0) return [];
    const unchanged = [...stored].filter(([name]) => !changed.has(name)).map(([, version]) => version);
    const known = new Set([...unchanged, ...files.flatMap(({ before }) => before ?? [])].map(idOf));
    return suspects.filter(({ after = '' }) => !known.has(idOf(after))).map((file) => file.path);
  }

  /** Takes in a scan that has just ended. */
  remember(found: Evidence['found'], startedAt: number): void {
    for (const [name, stats] of found) {
      if (stats) this.#inodes.set(name, stats.ino);
      else this.#inodes.delete(name);
    }
    this.#since = Math.min(startedAt, Date.now() - tickMs);
    this.#copying = false;
  }

  /** Takes in a write that no scan saw. */
  rewritten(name: string): void {
    this.#inodes.set(name, statsOf(path.join(this.root, name))?.ino ?? 0);
  }
}
