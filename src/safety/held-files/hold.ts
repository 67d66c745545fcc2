// Watches one folder's protected files while commands live in it, and keeps the record of those that are held.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Mutex } from 'async-mutex';
import writeFileAtomic from 'write-file-atomic';
import { waitForLock } from '../../ledger/file-lock.ts';
import { type Folders, isInside, statsOf } from '../../platform/paths.ts';
import { isAlive } from '../../platform/shell-programs.ts';
import { causeOf } from '../../protocol/problem.ts';
import { type Comparison, compare, type Difference, readerOfFile } from './compare.ts';
import type { KnownCommits } from './older-commits.ts';
import { controlNow, planted, setAside } from './planted-git-files.ts';
import type { Reader } from './protected-names.ts';
import { type Survey, surveyOf } from './protected-paths.ts';
import { allRecords, type HoldRecord, idOf, PastVersions, readRecord, recordFile, storeOf } from './record.ts';
import { Scanner } from './scan.ts';

export type Held = Difference & { reader: Reader };

export type Finding =
  | { type: 'held'; files: Held[] }
  | { type: 'set-aside'; files: string[]; folder: string }
  | { type: 'failed'; why: string };

export interface Command {
  sandbox: { readonly busy: boolean };
  /** Whether the sandbox protects git's control files. If so, any that the command creates are set aside. */
  confined: boolean;
  known?: Promise<KnownCommits>;
  signal?: AbortSignal;
  /** A recent search, which saves making another. */
  survey?: Survey;
  notify(finding: Finding): void;
}

const pollMs = 200;
/** Polling may take this share of the time, however large the project is. */
const pollShare = 0.03;
/** A call counts as over after this long, since one that fails to start its command never reports its end. */
const startMs = 30_000;
/** How long after the last poll a command may have outlived a Sightline that was killed. */
const outliveMs = 15_000;
const mostRounds = 20;

/** Emits the data folder's path whenever the set of held files changes. */
export const holdChanges = new EventEmitter<{ change: [string] }>().setMaxListeners(0);

const nothingHeld = (): Omit<HoldRecord, 'root' | 'revision'> => ({ watchers: [], seen: {}, held: {}, places: {} });

export class Hold {
  readonly root: string;
  readonly home: string;
  readonly scanner: Scanner;
  /** The commits that the turn of the latest command here began with. */
  #known?: Promise<KnownCommits>;
  readonly #file: string;
  /** This file is touched at each poll, so its time tells when a killed Sightline last ran. */
  readonly #heartbeat: string;
  readonly #mutex = new Mutex();
  readonly #calls = new Map<Command, number>();
  readonly #sandboxes = new Set<Command['sandbox']>();
  #notify?: Command['notify'];
  /** Findings made while there was no listener, as when a window opens after a crash. */
  readonly #undelivered: Finding[] = [];
  #watching = false;
  #timer?: NodeJS.Timeout;
  #lastPoll = '';
  #lastFailure = '';

  constructor({ root, home }: Folders) {
    this.root = root;
    this.home = home;
    this.scanner = new Scanner(root, home);
    this.#file = recordFile(home, root);
    this.#heartbeat = path.join(storeOf(home, root), 'pulse');
  }

  /** Call before a command starts or is typed into, and call what it returns when the call is over. */
  async watch(command: Command): Promise<() => Promise<void>> {
    await command.known;
    await this.#mutex.runExclusive(async () => {
      this.#notify = command.notify;
      this.#known = command.known;
      await this.#update({ joining: command });
      this.#calls.set(command, Date.now());
      this.#sandboxes.add(command.sandbox);
      this.#pollLater(pollMs);
    });
    return async () => {
      this.#calls.delete(command);
      await this.review().catch((error) => this.#fail(error));
    };
  }

  /** Brings the record up to date, and returns what is held. It costs one `stat` when nothing is watched or held. */
  review(accepts?: Comparison['accepts']): Promise<Held[]> {
    return this.#mutex.runExclusive(() => this.#update({ accepts }));
  }

  /** Runs a write that the user has approved. A held file stays held, since they have not seen the rest of it. */
  async approved<Result>(files: string[], write: () => Promise<Result>): Promise<Result> {
    if (!fs.existsSync(this.#file)) return write();
    return this.#mutex.runExclusive(async () => {
      const held = (await this.#update({})).map(({ file }) => file);
      const result = await write();
      const accepts = ({ file }: Difference) => files.includes(file) && !held.includes(file);
      await this.#update({ accepts }).catch((error) => this.#fail(error));
      return result;
    });
  }

  /** Holds files that no command here has changed. Their earlier versions must be among the scanner's copies. */
  impose(differences: Difference[]): Promise<void> {
    const { root, home } = this;
    return this.#mutex.runExclusive(async () => {
      for (let stored = false; !stored; ) {
        const record = readRecord(this.#file);
        const { revision: _, ...next } = structuredClone(record) ?? { root, revision: '', ...nothingHeld() };
        const past = new PastVersions(root, home);
        for (const { file, before, after } of differences) {
          if (before) next.seen[file] = before;
          else delete next.seen[file];
          next.held[file] = idOf(after);
          past.set(file, after, 'unseen');
        }
        stored = this.#store(record, next, past);
      }
      holdChanges.emit('change', home);
    });
  }

  /** Call once the folder's commands have been ended. */
  async close(): Promise<void> {
    this.#calls.clear();
    this.#sandboxes.clear();
    if (this.#watching) await this.review().catch((error) => this.#fail(error));
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#notify = undefined;
  }

  /** Does some work with findings sent to `notify`, unless a running command is already listening. */
  async withListener<Result>(notify: Command['notify'], work: () => Promise<Result>): Promise<Result> {
    if (!this.#watching) this.#notify = notify;
    for (const finding of this.#undelivered.splice(0)) notify(finding);
    try {
      return await work();
    } finally {
      if (this.#notify === notify) this.#notify = undefined;
    }
  }

  get #live(): boolean {
    for (const [call, at] of this.#calls) {
      if (call.signal?.aborted || Date.now() - at > startMs) this.#calls.delete(call);
    }
    return this.#calls.size > 0 || [...this.#sandboxes].some(({ busy }) => busy);
  }

  async #update(how: { joining?: Command; accepts?: Comparison['accepts'] }): Promise<Held[]> {
    const { root, home, scanner } = this;
    const known = this.#known;
    const { joining, accepts } = how;
    for (let fresh = joining?.survey; ; fresh = undefined) {
      const record = readRecord(this.#file);
      // A worktree that is closed comes back with its files, so what is held there must stay so.
      if ((!record && !joining) || !fs.existsSync(root)) {
        this.#watching = false;
        return [];
      }
      // Running commands are checked before any file is read, so that a command's last write is not missed.
      const watching = joining !== undefined || (this.#watching && this.#live);
      const others = (record?.watchers ?? []).filter((pid) => pid !== process.pid && isAlive(pid));
      const survey = await this.#clearControl(record, fresh ?? (await surveyOf(root)), others.length > 0);
      const past = new PastVersions(root, home);
      const { seen, now, places, held } = await compare({ root, record, survey, scanner, past, known, accepts });
      const goesOn = others.length > 0 || (this.#watching && watching);
      const next: Omit<HoldRecord, 'revision'> = {
        root,
        watchers: [...others, ...(watching ? [process.pid] : [])].sort(),
        seen: Object.fromEntries(seen),
        held: Object.fromEntries(held.map(({ file, after }) => [file, idOf(after)])),
        places,
        control: (goesOn ? record?.control : undefined) ?? (joining?.confined ? controlNow(survey) : undefined),
      };
      if (!this.#store(record, next, past)) continue;
      this.#watching = watching;
      if (watching) this.#touchHeartbeat();
      else this.#sandboxes.clear();
      scanner.keepOnly([...seen.values(), ...now.values()]);

      const files = held.map((one) => ({ ...one, reader: readerOfFile(next, one.file) }));
      const added = files.filter(({ file }) => record?.held[file] !== next.held[file]);
      if (added.length > 0 && record?.watchers.length) this.#tell({ type: 'held', files: added });
      if (JSON.stringify(record?.held ?? {}) !== JSON.stringify(next.held)) holdChanges.emit('change', home);
      return files;
    }
  }

  /** Writes nothing, and returns false, if another process has changed the record since `read` was. */
  #store(read: HoldRecord | undefined, next: Omit<HoldRecord, 'revision'>, past: PastVersions): boolean {
    if (read && JSON.stringify({ ...read, revision: undefined }) === JSON.stringify(next)) return true;
    for (const folder of [path.dirname(this.#file), storeOf(this.home, this.root)]) {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    }
    const release = waitForLock(path.join(storeOf(this.home, this.root), 'lock'));
    try {
      if (readRecord(this.#file)?.revision !== read?.revision) return false;
      past.save();
      const holds = Object.keys(next.held).length > 0;
      if (!holds && next.watchers.length === 0) fs.rmSync(this.#file, { force: true });
      else writeFileAtomic.sync(this.#file, JSON.stringify({ ...next, revision: randomUUID() }), { fsync: holds });
      return true;
    } finally {
      release();
    }
  }

  /** Sets aside what has been planted to control git, and returns a survey of what is left. */
  async #clearControl(record: HoldRecord | undefined, first: Survey, othersLive: boolean): Promise<Survey> {
    if (!record?.control) return first;
    const lastRan = this.#watching || othersLive ? undefined : statsOf(this.#heartbeat)?.mtimeMs;
    const folder = path.join(this.home, 'set-aside', `git-${Date.now()}`);
    const files: string[] = [];
    let survey = first;
    try {
      // Moving one file may uncover another.
      for (let round = 0; round < mostRounds; round++) {
        const found = await planted(this.root, survey, record.control, (lastRan ?? Infinity) + outliveMs);
        if (found.length === 0) break;
        const moves = await Promise.allSettled(found.map(async (file) => setAside(this.root, file, folder)));
        files.push(...found.filter((_, at) => moves[at]?.status === 'fulfilled'));
        const failure = moves.find((move) => move.status === 'rejected');
        survey = await surveyOf(this.root);
        if (failure) throw failure.reason;
      }
    } catch (error) {
      this.#fail(error);
    }
    if (files.length > 0) this.#tell({ type: 'set-aside', files: [...new Set(files)].sort(), folder });
    return survey;
  }

  #pollLater(ms: number): void {
    this.#timer ??= setTimeout(async () => {
      const began = performance.now();
      await this.#mutex.runExclusive(() => this.#poll()).catch((error) => this.#fail(error));
      this.#timer = undefined;
      if (this.#watching) this.#pollLater(Math.min(Math.max(pollMs, (performance.now() - began) / pollShare), 5000));
    }, ms).unref();
  }

  /** Sets planted git files aside at once. Others wait until calls end and changes stop, since git may be busy. */
  async #poll(): Promise<void> {
    if (!this.#watching) return;
    const record = readRecord(this.#file);
    if (record && this.#live && fs.existsSync(this.root)) {
      this.#touchHeartbeat();
      const { named } = await this.#clearControl(record, await surveyOf(this.root), false);
      if (this.#calls.size > 0) return;
      const now = this.scanner.scan([...named, ...Object.keys(record.places), ...Object.keys(record.held)]);
      const changes = [...new Set([...now.keys(), ...Object.keys(record.seen), ...Object.keys(record.held)])]
        .filter((file) => idOf(now.get(file)) !== (record.held[file] ?? idOf(record.seen[file])))
        .map((file) => `${file} ${idOf(now.get(file))}`)
        .join();
      const atRest = changes !== '' && changes === this.#lastPoll;
      this.#lastPoll = changes;
      if (!atRest) return;
    }
    await this.#update({});
  }

  #touchHeartbeat(): void {
    const now = new Date();
    if (fs.existsSync(this.#heartbeat)) fs.utimesSync(this.#heartbeat, now, now);
    else fs.writeFileSync(this.#heartbeat, '');
  }

  #tell(finding: Finding): void {
    if (this.#notify) this.#notify(finding);
    else this.#undelivered.push(finding);
  }

  #fail(error: unknown): void {
    const why = causeOf(error);
    if (why !== this.#lastFailure) this.#tell({ type: 'failed', why });
    this.#lastFailure = why;
  }
}

const holds = new Map<string, Hold>();

/** A process has one Hold for each folder, since the record identifies watchers by process id. */
export function holdOf({ root, home }: Folders): Hold {
  const key = `${home}\0${root}`;
  const hold = holds.get(key) ?? new Hold({ root, home });
  holds.set(key, hold);
  return hold;
}

/** Returns the holds of a folder and of the projects around or within it, whose files it may load or run. */
export function holdsAround({ root, home }: Folders): Hold[] {
  const near = allRecords(home).filter((other) => isInside(other.root, root) || isInside(root, other.root));
  return [...new Set([root, ...near.map((other) => other.root)])].map((folder) => holdOf({ root: folder, home }));
}
