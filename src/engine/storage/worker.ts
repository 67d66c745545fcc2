import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Deletion } from '../../ledger/removal.ts';
import { Problem } from '../../protocol/problem.ts';
import type { StorageReport } from '../../protocol/storage.ts';
import { entryPath } from '../../workspace/app-paths.ts';

async function work(workerData: { home: string; deletion?: Deletion }) {
  const [{ result, problem }] = await once(new Worker(entryPath('storage'), { execArgv: [], workerData }), 'message');
  if (problem) throw new Problem(problem.code, problem.message);
  return result;
}

export const measureInWorker = (home: string): Promise<StorageReport> => work({ home });

export const freeInWorker = (home: string, deletion: Deletion): Promise<void> => work({ home, deletion });
