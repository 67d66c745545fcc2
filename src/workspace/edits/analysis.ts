// Parsing, large diffs and large matches run in a worker.
import { OnDemandWorker } from '../../platform/workers.ts';
import type { Analyses } from './analysis.entry.ts';
import { matchers } from './matchers.ts';

const deadline = 20_000;
/** In characters. Up to here, a trip to the worker costs more than a match. */
const largestInline = 150_000;

/** Grammars hold tens of megabytes, which are freed when the worker ends. */
const worker = new OnDemandWorker<Analyses>('analysis', { idleMs: 60_000 });
/** One analysis runs at a time, so that each has the whole of its deadline. */
let queue: Promise<unknown> = Promise.resolve();

/** Undefined when the worker fails or overruns. */
export function analyse<Name extends keyof Analyses>(name: Name, ...args: Parameters<Analyses[Name]>) {
  const result = queue
    .then(() => worker.ask((api) => api.$call(name, ...args), AbortSignal.timeout(deadline)))
    .catch(() => worker.end());
  queue = result;
  return result as Promise<Awaited<ReturnType<Analyses[Name]>> | undefined>;
}

/** Like `analyse`, but a small text is matched in this thread. */
export async function match<Name extends keyof typeof matchers>(name: Name, ...args: Parameters<Analyses[Name]>) {
  if (args[0].length > largestInline) return analyse(name, ...args);
  return Reflect.apply(matchers[name], undefined, args) as Awaited<ReturnType<Analyses[Name]>>;
}
