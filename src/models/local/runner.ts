// The engine's side of the process that holds a model. There is one at most, and it does one job at a time.
import { type ChildProcess, execFile, fork } from 'node:child_process';
import { addAbortListener } from 'node:events';
import path from 'node:path';
import { isDeepStrictEqual, promisify } from 'node:util';
import { Mutex } from 'async-mutex';
import { entryPath } from '../../platform/app-paths.ts';
import { loginEnvironment } from '../../platform/login-environment.ts';
import { findProgram } from '../../platform/shell-programs.ts';
import { type Channel, ignoreFailure, messageChannel, unlessAborted } from '../../platform/workers.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { keyVariables } from '../providers.ts';
import type { Generated, Loaded, LoadOptions, Piece, Prompt, RunnerApi } from './runner-api.ts';

/** llama.cpp cannot be stopped inside a batch. One that takes longer than this is ended with its process. */
const abortGraceMs = 3000;

export interface RunnerUse {
  load: LoadOptions;
  idleMs: number;
  signal: AbortSignal;
}

class Runner {
  loaded?: Loaded;
  readonly #child: ChildProcess;
  readonly #api: Channel<RunnerApi>;
  #onPiece?: (piece: Piece) => void;
  #idle?: NodeJS.Timeout;

  constructor(
    readonly options: LoadOptions,
    private readonly runtime: Runtime,
  ) {
    const withheld = Object.fromEntries([...keyVariables, 'NODE_OPTIONS'].map((name) => [name, undefined]));
    this.#child = fork(entryPath('model-runner'), {
      env: { ...process.env, ...withheld, ELECTRON_RUN_AS_NODE: '1' },
      execPath: runtime.program,
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const offered = { piece: (piece: Piece) => this.#onPiece?.(piece) };
    this.#api = messageChannel<RunnerApi>(offered, this.#child, (message) => this.#child.send(message));
    const ended = (how: string) => this.#api.$close(new Error(`its process ended with ${how}`));
    this.#child.on('exit', (code, signal) => ended(signal ?? `exit code ${code}`));
    this.#child.on('error', (error) => ended(causeOf(error)));
  }

  get alive(): boolean {
    return this.#child.connected && !this.#child.killed;
  }

  async run<Result>(
    job: (api: Channel<RunnerApi>) => Promise<Result>,
    signal: AbortSignal,
    onPiece?: (piece: Piece) => void,
  ) {
    signal.throwIfAborted();
    let grace: NodeJS.Timeout | undefined;
    const listener = addAbortListener(signal, () => {
      ignoreFailure(this.#api.abort.asEvent());
      grace = setTimeout(() => this.end(), abortGraceMs).unref();
      this.#holdEngine(false);
    });
    this.#onPiece = (piece) => signal.aborted || onPiece?.(piece);
    clearTimeout(this.#idle);
    this.#holdEngine(true);
    try {
      return await job(this.#api);
    } catch (error) {
      throw error instanceof Problem ? error : this.#stoppedWorking((error as Error).message);
    } finally {
      clearTimeout(grace);
      listener[Symbol.dispose]();
    }
  }

  rest(idleMs: number): void {
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.end(), idleMs).unref();
    this.#holdEngine(false);
  }

  end(): void {
    this.#child.kill('SIGKILL');
  }

  /** A runner with nothing to do must not keep `sightline run` from exiting. */
  #holdEngine(hold: boolean): void {
    for (const handle of [this.#child, this.#child.channel]) handle?.[hold ? 'ref' : 'unref']();
  }

  #stoppedWorking(cause: string): Problem {
    const remedy = this.runtime.warning ?? 'Memory may have run out: try again, or choose a smaller model or window.';
    return new Problem('model.failed', `${path.basename(this.options.file)} stopped working (${cause}). ${remedy}`);
  }
}

const queue = new Mutex();
let current: Runner | undefined;

/** Rejects as soon as the signal aborts, while the job winds down behind it. */
async function withRunner<Result>(
  { load, idleMs, signal }: RunnerUse,
  work: (runner: Runner, loaded: Loaded) => Promise<Result>,
): Promise<Result> {
  const done = queue.runExclusive(async () => {
    signal.throwIfAborted();
    if (!current?.alive || !isDeepStrictEqual(current.options, load)) {
      current?.end();
      current = new Runner(load, await findRuntime());
    }
    const runner = current;
    try {
      runner.loaded ??= await runner.run((api) => api.load(load), signal);
      return await work(runner, runner.loaded);
    } finally {
      runner.rest(runner.loaded ? idleMs : 0);
    }
  });
  await unlessAborted(done, signal).finally(() => signal.throwIfAborted());
  return done;
}

export const loadModel = (use: RunnerUse): Promise<Loaded> => withRunner(use, async (_runner, loaded) => loaded);

export const generate = (use: RunnerUse, prompt: Prompt, onPiece: (piece: Piece) => void): Promise<Generated> =>
  withRunner(use, (runner) => runner.run((api) => api.generate(prompt), use.signal, onPiece));

interface Runtime {
  program: string;
  /** A known problem with this program, and its remedy. */
  warning?: string;
}

const oldestNode = 20;

async function isUsable(node: string): Promise<boolean> {
  const { stdout } = await promisify(execFile)(node, ['--version'], { timeout: 10_000 }).catch(() => ({ stdout: '' }));
  return Number.parseInt(stdout.slice(1), 10) >= oldestNode;
}

/**
 * On Linux, Electron's allocator replaces malloc and ends the process on an aligned block of 1 GiB or more, which is
 * how llama.cpp holds weights and context on a CPU. So the user's own Node is preferred there.
 */
export async function findRuntime(): Promise<Runtime> {
  if (!process.versions.electron || process.platform !== 'linux') return { program: process.execPath };
  const inherited = findProgram('node');
  if (inherited && (await isUsable(inherited))) return { program: inherited };
  const atLogin = findProgram('node', (await loginEnvironment()).PATH);
  if (atLogin && (await isUsable(atLogin))) return { program: atLogin };
  return {
    program: process.execPath,
    warning: `On Linux, a model that needs over 1 GB outside a GPU runs only if Node.js ${oldestNode} or later is installed, and none was found. Install it, or use Ollama.`,
  };
}
