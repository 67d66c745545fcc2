// The engine's side of a project's worker. It starts when it is asked something, and ends when it has long been idle.
import { once } from 'node:events';
import { keyVariables } from '../models/providers.ts';
import { type Channel, ignoreFailure, orAbort } from '../platform/workers.ts';
import { Problem } from '../protocol/problem.ts';
import type { IndexApi } from './code-index.entry.ts';
import { type Started, startProcess } from './processes.ts';
import type { Setup } from './setup.ts';

/** How long a project that is closing lets the worker finish an erasure. */
const closingMs = 1500;
const usualIdleMs = 10 * 60_000;
/** After a crash the worker does without the model for this long, since that is the likeliest cause. */
const withoutModelMs = 5 * 60_000;

export class IndexProcess {
  /** What the worker is told about each folder. */
  readonly setups = new Map<string, () => Promise<Setup>>();
  #running?: Started<IndexApi>;
  #waiting = 0;
  #idle?: NodeJS.Timeout;
  #crash?: { at: number; how: string };
  #isClosed = false;

  constructor(private readonly idleMs = usualIdleMs) {}

  get pid(): number | undefined {
    return this.#running?.child.pid;
  }

  /** The worker keeps the engine alive only while an answer is awaited. An abort ends the wait, and not the work. */
  async ask<Result>(question: (api: Channel<IndexApi>) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    signal?.throwIfAborted();
    if (this.#isClosed) throw new Problem('index.stopped', 'The project was closed.');
    const running = this.#running ?? this.#start();
    this.#count(1);
    try {
      return await orAbort(question(running.api), signal).catch((error) => {
        if (error?.code !== 'index.crashed' || this.#isClosed) throw error;
        const { api } = this.#running ?? this.#start();
        this.#count(0);
        return orAbort(question(api), signal);
      });
    } finally {
      this.#count(-1);
    }
  }

  /** The next question starts another worker. */
  async end(reason = 'Indexing was stopped.'): Promise<void> {
    if (!this.#running) return;
    const { child, api } = this.#running;
    this.#running = undefined;
    api.$close(new Problem('index.stopped', reason));
    child.ref();
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }

  async close(): Promise<void> {
    const scrubbing = this.#running && this.ask((api) => api.scrub(closingMs), AbortSignal.timeout(closingMs));
    this.#isClosed = true;
    await scrubbing?.catch(() => {});
    await this.end('The project was closed.');
  }

  #count(change: number): void {
    this.#waiting += change;
    const child = this.#running?.child;
    for (const handle of [child, child?.channel]) handle?.[this.#waiting > 0 ? 'ref' : 'unref']();
    clearTimeout(this.#idle);
    if (child && this.#waiting === 0)
      this.#idle = setTimeout(() => ignoreFailure(this.#endIfIdle()), this.idleMs).unref();
  }

  async #endIfIdle(): Promise<void> {
    if ((await this.#running?.api.isBusy()) || this.#waiting > 0) this.#count(0);
    else await this.end();
  }

  async #setupOf(root: string): Promise<Setup | undefined> {
    const setup = await this.setups.get(root)?.();
    if (!setup?.embedder || !this.#crash || Date.now() > this.#crash.at + withoutModelMs) return setup;
    const modelProblem = `The indexing process ended with ${this.#crash.how}, so the model is not used for five minutes.`;
    return { ...setup, embedder: undefined, modelProblem };
  }

  #start(): Started<IndexApi> {
    const offered = { setupOf: (root: string) => this.#setupOf(root) };
    const started = startProcess<IndexApi>('code-index', { offered, withheld: keyVariables }, (how) => {
      if (this.#running !== started) return;
      this.#running = undefined;
      this.#crash = { at: Date.now(), how };
      const way = 'Try again, or clear the code index in Settings, under Storage.';
      started.api.$close(new Problem('index.crashed', `The indexing process ended with ${how}. ${way}`));
    });
    this.#running = started;
    return started;
  }
}
