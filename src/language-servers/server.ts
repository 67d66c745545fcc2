// The life of one server: it starts in the sandbox when needed, does one job at a time, and is given up after failures.
import { hash } from 'node:crypto';
import path from 'node:path';
import { Mutex } from 'async-mutex';
import type { ServerTrouble } from '../protocol/language-servers.ts';
import { causeOf } from '../protocol/problem.ts';
import { deniedPaths } from '../safety/policy/rules.ts';
import type { Sandbox } from '../safety/sandbox/sandbox.ts';
import { identities } from '../safety/sandbox/sandbox-rules.ts';
import type { Secrets } from '../safety/secrets/secrets.ts';
import type { PipedProgram } from '../workspace/shell/shell-host.ts';
import type { Connection } from './connection.ts';
import { changesBetween, type DiskChange, type DiskState, readDiskState } from './disk-state.ts';
import { isSourceOf, type Kind, type Launch } from './kinds.ts';

export interface ServerSetup {
  root: string;
  sandbox: Sandbox;
  secrets: Secrets;
  /** How long one answer may take. */
  patienceMs(): number;
}

interface Run {
  program: PipedProgram;
  connection: Connection;
  ended: AbortController;
  /** The files that were hidden from it when it started. */
  masks: string;
  disk: DiskState;
  wasLate?: boolean;
}

/** `onDisk` is what has changed since the last job. The job has to tell the server. */
type Job<Result> = (connection: Connection, onDisk: DiskChange[]) => Promise<Result>;

const mostFailures = 3;
const failuresCountMs = 30 * 60_000;
/** After a checkout, starting anew is surer than catching up. */
const mostChangesOnDisk = 50;

export class Server {
  usedAt = Date.now();
  /** How many jobs are running or waiting. */
  jobs = 0;
  readonly #mutex = new Mutex();
  #run?: Run;
  #failures: { at: number; trouble: ServerTrouble }[] = [];
  #isReady = false;
  #isRetired = false;

  constructor(
    private readonly setup: ServerSetup,
    readonly kind: Kind,
    readonly launch: Launch,
    private readonly deny: string[],
  ) {}

  get state(): 'idle' | 'starting' | 'running' | 'failed' {
    if (this.givenUp) return 'failed';
    if (this.#isReady) return 'running';
    return this.jobs > 0 ? 'starting' : 'idle';
  }

  /** The last failure, once there have been too many. */
  get givenUp(): ServerTrouble | undefined {
    this.#failures = this.#failures.filter(({ at }) => Date.now() - at < failuresCountMs);
    return this.#failures.length >= mostFailures ? this.#failures.at(-1)?.trouble : undefined;
  }

  /** Never rejects. */
  async work<Result>(job: Job<Result>, signal?: AbortSignal): Promise<{ result?: Result; trouble?: ServerTrouble }> {
    this.jobs++;
    const release = await this.#mutex.acquire();
    try {
      if (this.givenUp || this.#isRetired || signal?.aborted) return { trouble: this.givenUp };
      const { run, onDisk } = await this.#current();
      return { result: await job(run.connection, onDisk) };
    } catch (error) {
      return { trouble: await this.#failed(error) };
    } finally {
      this.jobs--;
      this.usedAt = Date.now();
      release();
    }
  }

  /** Ends the process. The next job starts another. */
  async rest(): Promise<void> {
    const run = this.#run;
    this.#run = undefined;
    this.#isReady = false;
    run?.ended.abort();
    run?.connection.dispose();
    await run?.program.end();
  }

  /** Ends it for good. */
  async retire(): Promise<void> {
    this.#isRetired = true;
    await this.rest();
  }

  /** The sources that have changed on disk. The next job hears of them too. */
  async changedSinceJobBegan(): Promise<DiskChange[]> {
    const before = this.#run?.disk;
    return before ? changesBetween(before, await this.#readDisk()).filter(({ file }) => this.#isSource(file)) : [];
  }

  #isSource(file: string): boolean {
    return isSourceOf(this.kind, this.launch.folder, file);
  }

  #readDisk(): Promise<DiskState> {
    const { folder, installs = [] } = this.launch;
    const isManifest = (file: string) => this.kind.manifests.test(path.basename(file));
    const known = [...installs, ...(this.#run?.disk.keys() ?? [])];
    return readDiskState(folder, (file) => this.#isSource(file), isManifest, known);
  }

  async #current(): Promise<{ run: Run; onDisk: DiskChange[] }> {
    const { root, secrets } = this.setup;
    const [disk, secret, denied] = await Promise.all([
      this.#readDisk(),
      secrets.paths(),
      deniedPaths({ deny: this.deny }, root),
    ]);
    const masks = identities([...secret, ...denied.read]);
    const run = this.#run;
    if (run) {
      // It has ended by itself since the last job. That counts, but costs this job nothing.
      if (run.ended.signal.aborted) await this.#failed(undefined);
      const onDisk = changesBetween(run.disk, disk);
      const isCurrent = onDisk.length <= mostChangesOnDisk && onDisk.every(({ file }) => this.#isSource(file));
      if (this.#run && isCurrent && run.masks === masks) return { run: Object.assign(run, { disk }), onDisk };
      await this.rest();
    }
    return { run: await this.#start(denied.read, { masks, disk }), onDisk: [] };
  }

  async #start(denied: string[], seen: Pick<Run, 'masks' | 'disk'>): Promise<Run> {
    const { sandbox, patienceMs } = this.setup;
    const { program: file, args, folder: cwd, env, caches = [] } = this.launch;
    const { Connection } = await import('./connection.ts');
    const own = `language-server-${hash('sha256', cwd).slice(0, 8)}`;
    const folders = (temp: string) => caches.map((name) => [name, path.join(temp, own, name.toLowerCase())]);
    const program = await sandbox.startReader(denied, (temp) => ({
      file,
      args,
      cwd,
      env: { ...Object.fromEntries(folders(temp)), ...env },
    }));
    const ended = new AbortController();
    void program.ended.then(() => ended.abort());
    const patience = () => AbortSignal.any([ended.signal, AbortSignal.timeout(patienceMs())]);
    const run = { ...seen, program, ended, connection: new Connection(program, this.kind, this.launch, patience) };
    this.#run = run;
    if (this.#isRetired) throw new Error('It was stopped.');
    await run.connection.initialize();
    this.#isReady = true;
    return run;
  }

  async #failed(error: unknown): Promise<ServerTrouble | undefined> {
    const run = this.#run;
    const isLate = [error, Object(error).cause].some((one) => Object(one).name === 'TimeoutError');
    const hasEnded = run?.ended.signal.aborted;
    // It may be loading a large project, which it would never finish if it always had to start again.
    if (run && isLate && this.#isReady && !run.wasLate) run.wasLate = true;
    else await this.rest();
    if (this.#isRetired) return undefined;
    const name = `The ${this.kind.name} language server (${path.basename(this.launch.program)})`;
    const { code, said = '' } = (hasEnded && (await run.program.ended)) || {};
    const redact = this.setup.secrets.knownRedactor();
    const lastWords = redact(said).trim().split('\n').slice(-3).join(' ').slice(-300);
    const what = isLate
      ? `did not answer within ${Math.ceil(this.setup.patienceMs() / 1000)} seconds`
      : hasEnded
        ? `ended${code === undefined ? '' : ` with exit code ${code}`}${lastWords && ` and said: ${lastWords}`}`
        : `failed: ${redact(causeOf(error))}`;
    const wayOut = `Edits go on unchecked until it works. After ${mostFailures} failures it is left alone for a while. To switch it off, set languageServers.${this.kind.name} to false.`;
    const text = `${name} ${what.replace(/\.$/, '')}. ${wayOut}`;
    const trouble: ServerTrouble = { server: this.kind.name, kind: isLate ? 'slow' : 'crashed', text };
    this.#failures.push({ at: Date.now(), trouble });
    if (this.givenUp) await this.rest();
    return trouble;
  }
}
