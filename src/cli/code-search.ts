// `sightline index` and `sightline search`.
import { setTimeout as delay } from 'node:timers/promises';
import { namedProject, parseFlags } from '../platform/launch-options.ts';
import { statsOf } from '../platform/paths.ts';
import { ignoreFailure, orAbort } from '../platform/workers.ts';
import type { CodeHit, CodeSearch, IndexStatus } from '../protocol/code-index.ts';
import { mostCodeHits } from '../protocol/commands/code-search.ts';
import type { EngineLink } from '../protocol/engine-link.ts';
import { Problem } from '../protocol/problem.ts';
import { longestQuery } from '../protocol/search.ts';
import { excerptOf, extentOf, workOf } from '../protocol/text/code-hits.ts';
import { byteSize } from '../protocol/text/figures.ts';
import { type Launcher, openWindow } from './open-window.ts';
import { ProgressLine } from './progress-line.ts';
import { projectFlag } from './project-flag.ts';
import { print, printError } from './stdio.ts';
import { withLink } from './with-link.ts';

const flags = { json: { type: 'boolean' }, project: { type: 'string' }, trust: { type: 'boolean' } } as const;
const usualHits = 10;
const linesOfEach = 3;
/** How long a search waits for changed code to be embedded. More than that is work for `sightline index`. */
const patienceMs = 3000;
const pollMs = 100;

/** Runs `work` on the project. Ctrl+C ends it, and what has been indexed or downloaded by then is kept. */
function withIndex<Result>(
  { project = '.', trust }: { project?: string; trust?: boolean },
  work: (link: EngineLink, progress: ProgressLine, stopped: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const connection = { root: namedProject(project), options: { trust, lendKeys: false }, watchesOnly: true };
  return withLink(connection, async (link) => {
    const progress = new ProgressLine();
    const stopped = new AbortController();
    const stop = () => stopped.abort(new Problem('interrupted', 'Interrupted. The next run goes on from here.'));
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
    try {
      return await orAbort(work(link, progress, stopped.signal), stopped.signal);
    } finally {
      progress.clear();
    }
  });
}

function showWork(progress: ProgressLine, status: IndexStatus): void {
  const work = workOf(status);
  if (work) progress.show(work.text, work.share);
}

const warn = (text?: string | false) => text && printError(`sightline: ${text}`);

/** Running `sightline index` is the user's agreement. Resolves to why the model is not there, if it is not. */
async function fetchModel(link: EngineLink, progress: ProgressLine, stopped: AbortSignal): Promise<string | undefined> {
  const { state, missing, sentTo, problem } = await link.call('embeddings.status', {});
  if (state === 'unusable') return problem;
  warn(state === 'off' && 'Search by meaning is switched off in the settings.');
  warn(sentTo && `The code is sent to ${sentTo} to be embedded.`);
  for (const { label, bytes, source } of missing) printError(`Fetching ${label}, ${byteSize(bytes)}, from ${source}.`);
  // A download that was already under way is someone else's, and goes on.
  if (state === 'absent') stopped.addEventListener('abort', () => ignoreFailure(link.call('embeddings.cancel', {})));
  const download = link.call('embeddings.download', {});
  for (;;) {
    const hasArrived = await Promise.race([download, delay(pollMs)]);
    stopped.throwIfAborted();
    if (hasArrived) return undefined;
    const { received, bytes, problem } = await link.call('embeddings.status', {});
    if (hasArrived === false) return problem ?? 'The download was stopped.';
    if (missing.length > 0) progress.show('Downloading', received / bytes);
  }
}

/** `sightline index`: fetches the model if need be, and indexes every file. Without the model, it still indexes words. */
export async function index(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, flags);
  if (positionals.length > 0) throw new Problem('usage', 'index takes no argument. Name a folder with --project DIR.');
  warn(statsOf('index')?.isDirectory() && 'To open the folder named index in a window, run `sightline ./index`.');
  const status = await withIndex(values, async (link, progress, stopped) => {
    const unfetched = await fetchModel(link, progress, stopped);
    stopped.throwIfAborted();
    link.onPush((message) => message.channel === 'indexing' && showWork(progress, message.status));
    const built = await link.call('code.build', {});
    return { ...built, modelProblem: unfetched ?? built.modelProblem };
  });
  print(values.json ? JSON.stringify(status, null, 2) : `${extentOf(status)}.`);
  warn(status.bounded);
  warn(status.modelProblem);
  return status.modelProblem ? 1 : 0;
}

/** Waits until every file has been read, so that the answer does not depend on how fast the machine is. */
async function searchAll(link: EngineLink, progress: ProgressLine, query: string, limit: number): Promise<CodeSearch> {
  const found = await link.call('code.search', { query, limit });
  let { status } = found;
  if (!status.working) return found;
  let giveUpAt = Infinity;
  while (status.working && performance.now() < giveUpAt) {
    if (status.working === 'meaning') giveUpAt = Math.min(giveUpAt, performance.now() + patienceMs);
    else showWork(progress, status);
    await delay(pollMs);
    status = await link.call('code.status', {});
  }
  return link.call('code.search', { query, limit });
}

function shown(hit: CodeHit, query: string): string {
  const lines = excerptOf(hit, query, linesOfEach).map(({ line, text }) => `${String(line).padStart(6)}  ${text}`);
  return [`${hit.path}:${hit.line}${hit.name ? `  ${hit.name}` : ''}`, ...lines].join('\n');
}

/** `sightline search`: brings the index up to date and prints the best hits. It downloads nothing. */
export async function search(args: string[], launcher: Launcher): Promise<number> {
  // With nothing to search for, `search` can only be the name of a folder to open.
  if (args.length === 0 && statsOf('search')?.isDirectory()) return openWindow(['search'], launcher);
  const { values, positionals } = parseFlags(args, { ...flags, limit: { type: 'string' } });
  const query = positionals.join(' ').trim();
  const limit = Number(values.limit ?? usualHits);
  if (!query) throw new Problem('usage', 'Say what to look for, as in `sightline search where are retries counted`.');
  if (query.length > longestQuery) throw new Problem('usage', `A query may have ${longestQuery} characters at most.`);
  if (!Number.isInteger(limit) || limit < 1 || limit > mostCodeHits)
    throw new Problem('usage', `--limit ${values.limit}: expected a whole number from 1 to ${mostCodeHits}.`);

  const { hits, status, model } = await withIndex(values, async (link, progress) => ({
    ...(await searchAll(link, progress, query, limit)),
    model: await link.call('embeddings.status', {}),
  }));
  if (values.json) print(JSON.stringify(hits, ['path', 'line', 'text'], 2));
  else if (hits.length > 0) print(hits.map((hit) => shown(hit, query)).join('\n\n'));
  else printError('Nothing matches.');

  const command = `\`sightline index${values.project ? projectFlag(values.project) : ''}\``;
  warn(status.bounded);
  const problem = status.modelProblem ?? (model.state === 'unusable' && model.problem);
  if (problem) warn(`This search was by words alone. ${problem}`);
  else if (model.missing.length > 0) warn(`This search was by words alone. ${command} downloads a model for meaning.`);
  else if (status.hasModel && status.embedded < status.chunks) warn(`${extentOf(status)}. ${command} does the rest.`);
  return 0;
}
