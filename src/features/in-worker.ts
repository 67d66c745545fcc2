import { addAbortListener } from 'node:events';
import { Worker } from 'node:worker_threads';
import { entryPath } from '../platform/app-paths.ts';
import { Problem } from '../protocol/problem.ts';
import type { Watch } from './import-export/formats/log-file.ts';
import type { JobNews, Jobs } from './jobs.entry.ts';

/** A job is asked to stop, never terminated, so that it clears away what it had begun. */
export function inWorker<Name extends keyof Jobs>(name: Name, task: Parameters<Jobs[Name]>[0], watch: Watch = {}) {
  const worker = new Worker(entryPath('jobs'), { execArgv: [], workerData: { name, task } });
  if (watch.signal) addAbortListener(watch.signal, () => worker.postMessage('cancel'));
  return new Promise<unknown>((resolve, reject) => {
    worker.on('error', reject).on('message', (news: JobNews) => {
      if ('share' in news) watch.onProgress?.(news.share);
      else if ('result' in news) resolve(news.result);
      else reject(new Problem(news.problem.code, news.problem.message));
    });
  }) as ReturnType<Jobs[Name]>;
}
