// Keeps the words of one checkout in step with its files.
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { reportProblem } from '../platform/app-log.ts';
import { statsOf } from '../platform/paths.ts';
import { headCommit } from '../platform/repository.ts';
import { byteSize, counted } from '../protocol/text/figures.ts';
import { mayBeSecret } from '../safety/secrets/secret-files.ts';
import { Secrets } from '../safety/secrets/secrets.ts';
import { Guards, largestFile, safeChunks, stampOf } from './guards.ts';
import { type Bounds, holdsHome, listNames } from './listing.ts';
import type { Place, Setup } from './setup.ts';
import type { FileChange, Store } from './store.ts';
import { FolderWatcher } from './watcher.ts';

/** Files are read for this long at a time, and a search gets in between. */
const sliceMs = 30;
/** A folder with so few files is scanned before every search, which is surer than the watcher. */
const fewFiles = 1000;
const ignoreFile = /(^|\/)\.(git|rg)?ignore$/;

/** `erase` is for a file that is deleted or ignored, and `leave` for one that went with its branch. */
type Job = 'read' | 'erase' | 'leave';

export class FileSync {
  setup: Setup = { deny: [], values: [] };
  /** Undefined until the first look. */
  guards?: Guards;
  bounded?: string;
  readonly #turns = new Mutex();
  readonly #watcher: FolderWatcher;
  readonly #secrets: Secrets;
  /** The last job is done first. */
  #queue: [string, Job][] = [];
  readonly #written = new Set<string>();
  /** The stamps of the files that the guards keep out. Not even their names are stored. */
  readonly #withheld = new Map<string, string>();
  #needsScan = true;
  #isScrubbed = false;
  #listed = 0;
  /** The marks of the guards that every stored file has passed. */
  #passed?: Set<string>;
  /** The files that have been read under guards which some stored file has yet to pass. */
  #reread?: Set<string>;

  constructor(
    private readonly place: Place,
    private readonly store: Store,
    private readonly checkout: number,
    private readonly host: { bounds: Bounds; signal: AbortSignal; setup(): Promise<Setup>; changed(): void },
  ) {
    this.#secrets = new Secrets({ ...place, ownKeys: () => this.setup.values });
    this.#watcher = new FolderWatcher(place.root, (written) => this.note(written));
    host.signal.addEventListener('abort', () => void this.#turns.runExclusive(() => this.#watcher.stop()));
  }

  get waiting(): number {
    return this.#queue.length;
  }

  get isDone(): boolean {
    return this.#queue.length === 0 && this.#isScrubbed;
  }

  /** Notes that these files were written, or without any, that anything may have changed. */
  note(written?: string[]): void {
    if (!written) this.#needsScan = true;
    for (const name of written ?? []) this.#written.add(name);
    this.host.changed();
  }

  /** Finds out what has changed, and queues it. With `surely`, it does not rely on a watcher that may be behind. */
  look({ surely = false } = {}): Promise<void> {
    return this.#turns.runExclusive(async () => {
      this.host.signal.throwIfAborted();
      const before = this.setup;
      this.setup = await this.host.setup();
      const written = [...this.#written];
      this.#written.clear();
      const guardsOf = ({ deny, values }: Setup) => JSON.stringify([deny, values]);
      const needsScan =
        this.#needsScan ||
        (surely && (this.#listed <= fewFiles || !this.#watcher.isWatching)) ||
        guardsOf(before) !== guardsOf(this.setup) ||
        !this.store.checkout(this.checkout)?.scanned ||
        written.some((name) => ignoreFile.test(name) || mayBeSecret(path.join(this.place.root, name)));
      if (needsScan) await this.#scan();
      else for (const name of written) if (this.store.hasFile(this.checkout, name)) this.#queue.push([name, 'read']);
    });
  }

  /** Does a slice of the queue, or after that of the store's scrubbing. */
  readSome(): Promise<void> {
    return this.#turns.runExclusive(async () => {
      await pause(undefined, { signal: this.host.signal });
      const end = performance.now() + sliceMs;
      const changes: FileChange[] = [];
      try {
        // An erasure takes its time in the transaction, so the count is bounded too.
        while (performance.now() < end && changes.length < 40) {
          const next = this.#queue.pop();
          if (!next) break;
          changes.push(await this.#changeOf(...next));
        }
        const missed = changes.length > 0 ? this.store.change(this.checkout, changes) : [];
        for (const name of missed) this.#queue.push([name, 'read']);
      } catch (error) {
        this.#needsScan = true;
        throw error;
      }
      for (const change of changes) this.#reread?.add(change.path);
      if (this.#queue.length > 0) return;
      if (this.#reread && this.guards && !this.#needsScan) {
        this.store.noteGuards(this.checkout, this.guards.marks);
        this.#passed = new Set(this.guards.marks);
        this.#reread = undefined;
      }
      this.#isScrubbed = this.store.scrub(end - performance.now());
    });
  }

  async #changeOf(name: string, job: Job): Promise<FileChange> {
    if (job !== 'read') return { path: name, erase: job === 'erase' };
    const stats = statsOf(path.join(this.place.root, name));
    const source = this.guards?.read(name);
    if (!source) {
      if (stats) this.#withheld.set(name, stampOf(stats));
      return { path: name, erase: true };
    }
    const { stamp, hash, text = '' } = source;
    if (!hash || this.store.versionOf(hash)) return { path: name, stamp, hash };
    try {
      return { path: name, stamp, hash, chunks: await safeChunks(name, text) };
    } catch (error) {
      // One file that trips the parser must not hold up the rest.
      reportProblem('cutting a file into chunks', error);
      return { path: name, stamp };
    }
  }

  async #scan(): Promise<void> {
    const { root } = this.place;
    this.#needsScan = false;
    try {
      const isHome = holdsHome(root);
      const { names, isWhole } = isHome ? { names: [], isWhole: false } : await this.#list();
      await this.#renewGuards(isHome ? [] : await this.#secrets.paths());
      const head = (await headCommit(root)) ?? null;
      const record = this.store.checkout(this.checkout);
      const stored = this.store.stamps(this.checkout);
      const { changed, leftOut } = this.#compare(names, stored);
      const hasSwitched = record?.head !== head;
      const gone = [...stored.keys()].map((name): [string, Job] => [
        name,
        hasSwitched && !statsOf(path.join(root, name)) ? 'leave' : 'erase',
      ]);
      const left = new Set(this.#queue.flatMap(([name, job]) => (job === 'leave' ? name : [])));
      this.#queue = [
        ...changed.map((name): [string, Job] => [name, 'read']),
        ...gone.map(([name, job]): [string, Job] => [name, left.has(name) ? 'leave' : job]),
      ];
      if (hasSwitched || !record?.scanned) this.store.noteScan(this.checkout, head);
      this.#listed = names.length;
      this.bounded = isHome ? homeIsLeftOut : leftOut || !isWhole ? tooLarge(this.host.bounds) : undefined;
    } catch (error) {
      this.#needsScan = true;
      throw error;
    }
  }

  async #list() {
    const list = () => listNames(this.place.root, this.host.bounds, this.host.signal);
    const listing = await list();
    // A file that was made before the watcher began is in neither the first listing nor the events.
    return listing.isWhole && (await this.#watcher.cover(listing.names)) ? list() : listing;
  }

  async #renewGuards(secrets: string[]): Promise<void> {
    const before = this.guards?.marks.join();
    if (secrets.length > 0) await this.#secrets.redactor();
    const values = this.#secrets.knownValues();
    this.guards = new Guards(this.place, { deny: this.setup.deny, values, secrets });
    const { marks } = this.guards;
    if (before === marks.join()) return;
    this.#withheld.clear();
    this.#passed ??= new Set(this.store.checkout(this.checkout)?.guards.split(' '));
    const passed = this.#passed;
    if (marks.some((mark) => !passed.has(mark))) this.#reread = new Set();
    // What is stored from now on has not passed the guards that were lifted.
    this.#passed = new Set(marks.filter((mark) => passed.has(mark)));
    this.store.noteGuards(this.checkout, [...this.#passed]);
  }

  /** Gives the files to read, the newest last, and takes every file that stays out of `stored`. */
  #compare(names: string[], stored: Map<string, string>) {
    const { mostFiles, mostBytes } = this.host.bounds;
    const changed: [string, number][] = [];
    let bytes = 0;
    let leftOut = names.length > mostFiles;
    for (const name of names.slice(0, mostFiles)) {
      const stats = statsOf(`${this.place.root}${path.sep}${name}`);
      if (!stats) continue;
      if (stats.size <= largestFile) bytes += stats.size;
      leftOut ||= bytes > mostBytes;
      if (bytes > mostBytes) break;
      const known = stored.get(name) ?? this.#withheld.get(name);
      if (known !== stampOf(stats) || this.#reread?.has(name) === false) changed.push([name, stats.ctimeMs]);
      stored.delete(name);
    }
    return { changed: changed.sort(([, a], [, b]) => a - b).map(([name]) => name), leftOut };
  }
}

const homeIsLeftOut = 'A home folder is not indexed, nor a folder that holds one. Open a project inside it.';

const tooLarge = ({ mostFiles, mostBytes }: Bounds) =>
  `This folder is too large to index whole. The index stops at ${counted(mostFiles, 'file')} or ${byteSize(mostBytes)}, and leaves out the deepest files. Name what you do not need in .ignore, or open a smaller folder.`;
