// The worker starts with the first search and ends a minute after the last, so search costs nothing until it is used.

import fs from 'node:fs';
import { Worker } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { indexFile } from '../../ledger/database.ts';
import { entryPath } from '../../platform/app-paths.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Focus } from './indexing.ts';
import type { Jobs, Served } from './search.entry.ts';

const idleLifetime = 60_000;

function start() {
  const worker = new Worker(entryPath('search'), { execArgv: [] });
  const remote = createBirpc<Served>(
    {},
    { post: (message) => worker.postMessage(message), on: (listener) => worker.on('message', listener), timeout: -1 },
  );
  worker.on('error', (error) => {
    running = undefined;
    remote.$close(error);
  });
  return { worker, remote };
}

let running: ReturnType<typeof start> | undefined;
let waiting = 0;
let idle: NodeJS.Timeout | undefined;

function retire(): void {
  void running?.worker.terminate();
  running = undefined;
}

export async function inSearchWorker<Name extends keyof Jobs>(
  home: string,
  name: Name,
  task: Parameters<Jobs[Name]>[1],
): Promise<ReturnType<Jobs[Name]>> {
  clearTimeout(idle);
  running ??= start();
  const { worker, remote } = running;
  waiting++;
  worker.ref();
  try {
    const answer = await remote.run(home, name, task);
    if ('problem' in answer) throw new Problem(answer.problem.code, answer.problem.message);
    return answer.result as ReturnType<Jobs[Name]>;
  } finally {
    if (--waiting === 0) {
      worker.unref();
      idle = setTimeout(retire, idleLifetime).unref();
    }
  }
}

/** What is to be indexed next, by data folder, while indexing goes on. */
const indexing = new Map<string, Focus>();

/** Indexes the rest a slice at a time, so that searches get in between. A failure is left for the next one to report. */
export async function keepIndexing(home: string, focus: Focus): Promise<void> {
  const isUnderWay = indexing.has(home);
  indexing.set(home, focus);
  if (isUnderWay) return;
  while ((await inSearchWorker(home, 'catchUp', indexing.get(home) ?? focus).catch(() => 1)) < 1);
  indexing.delete(home);
}

/** Erases from the index whatever the ledger no longer has, and frees its space. Failing that, the whole index goes. */
export async function forgetDeletedSessions(home: string): Promise<void> {
  const file = indexFile(home);
  if (!fs.existsSync(file)) return;
  await inSearchWorker(home, 'forgetDeleted', undefined).catch(() => fs.promises.rm(file, { force: true }));
}
