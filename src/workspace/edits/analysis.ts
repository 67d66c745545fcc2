// Parsing, large diffs and large matches run in a worker, which starts on first use and never keeps the process alive while idle.
import { Worker } from 'node:worker_threads';
import { entryPath } from '../../platform/app-paths.ts';
import type { Analyses } from './analysis.entry.ts';
import { matchers } from './matchers.ts';

const deadline = 20_000;
/** Grammars hold tens of megabytes, which go back when the worker does. */
const idleLifetime = 60_000;
/** In characters. Up to here, a trip to the worker costs more than a match. */
const largestInline = 150_000;

let worker: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Undefined when the worker fails or overruns. */
export function analyse<Name extends keyof Analyses>(name: Name, ...args: Parameters<Analyses[Name]>) {
  const result = queue.then(() => ask({ name, args }));
  queue = result;
  return result as Promise<Awaited<ReturnType<Analyses[Name]>> | undefined>;
}

/** Like `analyse`, but a small text is matched in this thread. */
export async function match<Name extends keyof typeof matchers>(name: Name, ...args: Parameters<Analyses[Name]>) {
  if (args[0].length > largestInline) return analyse(name, ...args);
  return Reflect.apply(matchers[name], undefined, args) as Awaited<ReturnType<Analyses[Name]>>;
}

function ask(request: unknown): Promise<unknown> {
  clearTimeout(idle);
  worker ??= new Worker(entryPath('analysis'), { execArgv: [] });
  const asked = worker;
  return new Promise((resolve) => {
    const settle = (answer: unknown) => {
      clearTimeout(overrun);
      asked.off('message', settle).off('error', fail).unref();
      idle = setTimeout(retire, idleLifetime).unref();
      resolve(answer);
    };
    const fail = () => {
      retire();
      settle(undefined);
    };
    const overrun = setTimeout(fail, deadline);
    asked.on('message', settle).on('error', fail).postMessage(request);
  });
}

function retire(): void {
  void worker?.on('error', () => {}).terminate();
  worker = undefined;
}
