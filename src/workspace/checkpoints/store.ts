// One project's checkpoints. Processes share the stored bytes, and each has an index of its own.
import { hash } from 'node:crypto';
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Mutex } from 'async-mutex';
import { isInside, resolvePath } from '../../platform/paths.ts';
import { headCommit } from '../../platform/repository.ts';
import type { FileChange } from '../../protocol/events/changes.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Content, canStore, readContent, statFile } from './files.ts';
import { type Scan, Scanner } from './scanner.ts';
import { folderSize, idOf, ShadowGit } from './shadow-git.ts';

interface StoreSetup {
  root: string;
  home: string;
  isSecret(file: string): boolean;
  /** Takes a lock that holds across processes and ends with its holder. */
  tryLock(name: string): (() => void) | undefined;
  mostBytes?: number;
}

const slots = 16;
const mostRecent = 8;
/** After one of these failures, no scan is tried again. */
const fatalCodes = ['checkpoint.large', 'git.slow', 'git.missing'];

export const storeOf = (home: string, root: string): string =>
  path.join(home, 'checkpoints', hash('sha256', root).slice(0, 16));

export const versionsIn = (files: Omit<FileChange, 'path'>[]): string[] => [
  ...new Set(files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())),
];

export class CheckpointStore {
  readonly #setup: StoreSetup;
  readonly #folder: string;
  /** Holds, for each session, a list of the objects that its events name. */
  readonly #claims: string;
  readonly #scanning = new Mutex();
  readonly #closing = new AbortController();
  #slot?: { number: number; release(): void };
  #shadow?: Promise<ShadowGit>;
  #scanner?: Scanner;
  #fatal?: Problem;
  /** What was stored last. The audit reads it after each edit, which should not cost a process. */
  #recent: [version: string, content: Content][] = [];
  /** The commit that was checked out at the last scan. */
  #head?: string;

  constructor(setup: StoreSetup) {
    this.#setup = setup;
    this.#folder = storeOf(setup.home, setup.root);
    this.#claims = path.join(this.#folder, 'sessions');
    if (isInside(setup.root, resolvePath('/', os.homedir()))) {
      this.#fatal = new Problem('checkpoint.large', 'the project is a whole home folder');
    }
  }

  /** Takes the snapshot that a later `changes` compares with, and returns what changed before it. */
  snapshot(): Promise<Scan> {
    return this.#scanning.runExclusive(async () => {
      await this.#makeRoom();
      return this.#scan().catch(() => this.#scan());
    });
  }

  /** Names the command whose changes the next scans will find. */
  expect(command: string, directory?: string): void {
    this.#scanner?.moves.expect(command, directory);
  }

  /** What has changed since the last snapshot. Throws if that snapshot failed. */
  changes(): Promise<Scan> {
    return this.#scanning.runExclusive(() => {
      if (!this.#scanner) throw new Problem('checkpoint.gone', 'the snapshot before it was lost');
      return this.#scan();
    });
  }

  /** A file as it is now. `uncovered` is one that may not or cannot be stored. */
  async current(name: string): Promise<Content | undefined | 'uncovered'> {
    const file = path.resolve(this.#setup.root, name);
    const stats = await statFile(file);
    if (!stats) return undefined;
    return !this.#setup.isSecret(file) && (await canStore(file, stats)) ? readContent(file, stats) : 'uncovered';
  }

  async put(content: Content | undefined): Promise<string | undefined> {
    if (!content) return undefined;
    const version = await (await this.#open()).put(content);
    this.#recent = [...this.#recent.slice(1 - mostRecent), [version, content]];
    return version;
  }

  /** It throws if a version has been deleted, unless only the `existing` ones are asked for. */
  async read(versions: string[], which?: 'existing'): Promise<Map<string, Content>> {
    const recent = new Map(this.#recent.filter(([version]) => versions.includes(version)));
    const others = versions.filter((version) => !recent.has(version));
    return others.length === 0 ? recent : new Map([...recent, ...(await (await this.#open()).read(others, which))]);
  }

  /** Records known writes, so that they are not attributed to a command. */
  accept(files: FileChange[]): void {
    void this.#scanning.runExclusive(() => {
      for (const file of files) this.#scanner?.accept(file);
    });
  }

  /** Keeps both sides of these changes until the session is forgotten. */
  async claim(sessionId: string, files: FileChange[]): Promise<void> {
    if (files.length === 0) return;
    await fs.mkdir(this.#claims, { recursive: true, mode: 0o700 });
    await fs.appendFile(path.join(this.#claims, sessionId), `\n${versionsIn(files).map(idOf).join('\n')}`);
  }

  /** While another process has the project open, the space is freed only by a later clean-up. */
  forget(sessionId: string): Promise<void> {
    return this.#scanning.runExclusive(async () => {
      await fs.rm(path.join(this.#claims, sessionId), { force: true });
      if ((await this.size()) > 0) await this.#exclusively((shadow) => this.#collect(shadow));
    });
  }

  size(): Promise<number> {
    return folderSize(this.#folder);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#scanning.waitForUnlock();
    this.#slot?.release();
  }

  #open(): Promise<ShadowGit> {
    this.#shadow ??= (async () => {
      this.#closing.signal.throwIfAborted();
      for (let number = 0; number < slots && !this.#slot; number++) {
        const release = this.#lock(number);
        if (release) this.#slot = { number, release };
      }
      if (!this.#slot) throw new Problem('checkpoint.busy', 'other Sightline processes are using the checkpoints');
      const shadow = new ShadowGit(this.#folder, this.#setup.root, this.#slot.number, this.#closing.signal);
      await shadow.open();
      return shadow;
    })().catch((error) => {
      this.#shadow = undefined;
      throw error;
    });
    return this.#shadow;
  }

  #lock(slot: number) {
    return this.#setup.tryLock(`checkpoints-${path.basename(this.#folder)}-${slot}`);
  }

  async #scan(): Promise<Scan> {
    if (this.#fatal) throw this.#fatal;
    const shadow = await this.#open();
    const fresh = !this.#scanner;
    try {
      this.#scanner ??= new Scanner(this.#setup.root, shadow, this.#setup.isSecret);
      const [head, scanning] = [this.#head, this.#scanner.scan()];
      const [scan, now] = await Promise.all([scanning, headCommit(this.#setup.root)]);
      this.#head = now;
      return { ...scan, head };
    } catch (error) {
      this.#scanner = undefined;
      if (error instanceof Problem && fatalCodes.includes(error.code)) this.#fatal = error;
      // The index may be what is broken.
      else if (fresh && !this.#closing.signal.aborted) await shadow.dropIndex();
      throw error;
    }
  }

  /** When the store is too large, deletes the checkpoints of the sessions that have been idle longest. */
  async #makeRoom(): Promise<void> {
    const { mostBytes = 4 * 1024 ** 3 } = this.#setup;
    if ((await this.#open()).bytes <= mostBytes) return;
    const freed = await this.#exclusively(async (shadow) => {
      await this.#collect(shadow);
      for (const file of await this.#claimFiles()) {
        if (shadow.bytes <= mostBytes / 2) break;
        await fs.rm(file);
        await this.#collect(shadow);
      }
    });
    if (freed) return;
    throw new Problem('checkpoint.full', 'the checkpoints are full, and another Sightline process is using them');
  }

  /** Oldest first. */
  async #claimFiles(): Promise<string[]> {
    const files = (await fs.readdir(this.#claims).catch(() => [])).map((name) => path.join(this.#claims, name));
    const dated = await Promise.all(files.map(async (file) => ({ file, at: (await fs.stat(file)).mtimeMs })));
    return dated.sort((a, b) => a.at - b.at).map(({ file }) => file);
  }

  async #collect(shadow: ShadowGit): Promise<void> {
    const lists = await Promise.all((await this.#claimFiles()).map((file) => fs.readFile(file, 'utf8')));
    this.#scanner = undefined;
    this.#recent = [];
    await shadow.keepOnly([...new Set(lists.join('\n').match(/^[0-9a-f]{40}$/gm))]);
  }

  /** Runs `work` only if no other process has the store open. */
  async #exclusively(work: (shadow: ShadowGit) => Promise<void>): Promise<boolean> {
    const shadow = await this.#open();
    const others = Array.from({ length: slots }, (_, slot) => slot).filter((slot) => slot !== this.#slot?.number);
    const releases = others.map((slot) => this.#lock(slot));
    try {
      if (releases.includes(undefined)) return false;
      await work(shadow);
      return true;
    } finally {
      for (const release of releases) release?.();
    }
  }
}
