// The worker starts with the first search and ends a minute after the last, so search costs nothing until it is used.

import fs from 'node:fs';
import { indexFile } from '../../ledger/database.ts';
import { OnDemandWorker } from '../../platform/workers.ts';
import type { Focus } from './indexing.ts';
import type { Jobs, SearchApi } from './search.entry.ts';

const worker = new OnDemandWorker<SearchApi>('search', { idleMs: 60_000 });

export const inSearchWorker = <Name extends keyof Jobs>(home: string, name: Name, task: Parameters<Jobs[Name]>[1]) =>
  worker.ask((search) => search.run(home, name, task)) as Promise<ReturnType<Jobs[Name]>>;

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
