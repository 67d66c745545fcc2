// Finds the files that a command moved in from outside the checkpoints, as opposed to those that it created.
// A moved file may be the only copy of its bytes, so undo must not delete it.
import type { Stats } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { displayPath, statsOf } from '../../platform/paths.ts';
import type { FileChange } from '../../protocol/events/changes.ts';
import { idOf } from './shadow-git.ts';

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
const harmless = new Set(['cd', 'mkdir', 'chmod', 'ls', 'echo', 'cat', 'head', 'tail', 'wc', 'zcat']);

/** A copy leaves its source in place, so an old date on a copied file is no sign of a move. */
function onlyCopies(command: string): boolean {
  const programs = command
    .replace(/>&\d|&>/g, '>')
    .split(/[;&|()`\n]/)
    .flatMap((part) => part.trim().split(/\s/)[0] || []);
  const known = programs.every((program) => copiers.has(program) || harmless.has(program));
  return known && programs.some((program) => copiers.has(program)) && !command.includes('--remove');
}

export class MoveDetector {
  readonly #inodes = new Map<string, number>();
  #since = 0;
  /** The files that the running command names, each with the word after it, which may be where it goes. */
  #named = new Map<string, string | undefined>();
  /** Reset after each scan, since a later tool call may move a file in. */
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

  /** Whether a file was written since the last scan. */
  isTouched({ mtimeMs }: Stats): boolean {
    return mtimeMs >= this.#since;
  }

  /** Whether a file was there, under some name, before the last scan. */
  isOld({ birthtimeMs }: Stats): boolean {
    return birthtimeMs > 0 && birthtimeMs < this.#since;
  }

  movedIn({ files, found, stored, vanished }: Evidence): string[] {
    const changed = new Set(files.map((file) => file.path));
    const covered = new Set(files.flatMap(({ path: name, before }) => (before && this.#inodes.get(name)) || []));
    const taken = [...this.#named.keys()].filter(
      (name) => !changed.has(name) && !statsOf(path.resolve(this.root, name)),
    );
    const lost = [...vanished, ...taken].map((name) => path.basename(name));
    const isRenamed = (name: string) =>
      taken.some((source) => this.#named.get(source) === name) ||
      name.split('/').some((part) => lost.some((old) => part === old || part.startsWith(`${old}.`)));
    const suspects = files.filter(({ path: name, before, after }) => {
      const stats = found.get(name);
      if (!after || !stats || (covered.has(stats.ino) && this.isOld(stats))) return false;
      if (before) return this.#inodes.has(name) && this.isOld(stats);
      // A move from another disk is a copy that keeps the time of the last write. Some disks count that in seconds.
      const slack = stats.ctimeMs % 1000 === 0 ? 2000 : 0;
      return this.isOld(stats) || (!this.#copying && stats.mtimeMs + slack < this.#since) || isRenamed(name);
    });
    if (suspects.length === 0) return [];
    const unchanged = [...stored].filter(([name]) => !changed.has(name)).map(([, version]) => version);
    const known = new Set([...unchanged, ...files.flatMap(({ before }) => before ?? [])].map(idOf));
    return suspects.filter(({ after = '' }) => !known.has(idOf(after))).map((file) => file.path);
  }

  remember(found: Evidence['found'], startedAt: number): void {
    for (const [name, stats] of found) {
      if (stats) this.#inodes.set(name, stats.ino);
      else this.#inodes.delete(name);
    }
    this.#since = Math.min(startedAt, Date.now() - tickMs);
    this.#copying = false;
  }

  /** Records a file's inode after a write that no scan saw. */
  rewritten(name: string): void {
    this.#inodes.set(name, statsOf(path.join(this.root, name))?.ino ?? 0);
  }
}
