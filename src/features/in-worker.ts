import { addAbortListener } from 'node:events';
import { ignoreFailure, OnDemandWorker } from '../platform/workers.ts';
import type { Watch } from './import-export/formats/log-file.ts';
import type { Jobs, JobsApi } from './jobs.entry.ts';

/** A job is asked to stop, never terminated, so that it clears away what it had begun. */
export function inWorker<Name extends keyof Jobs>(name: Name, task: Parameters<Jobs[Name]>[0], watch: Watch = {}) {
  const offered = { progress: (share: number) => watch.onProgress?.(share) };
  return new OnDemandWorker<JobsApi>('jobs', { offered }).ask((worker) => {
    if (watch.signal) addAbortListener(watch.signal, () => ignoreFailure(worker.cancel.asEvent()));
    return worker.run(name, task);
  }) as ReturnType<Jobs[Name]>;
}

const kept = new OnDemandWorker<JobsApi>('jobs', { offered: { progress() {} }, idleMs: 10_000 });

/** For jobs that come in hundreds, and would spend their time on starting workers. They cannot be stopped or watched. */
export const inKeptWorker = <Name extends keyof Jobs>(name: Name, task: Parameters<Jobs[Name]>[0]) =>
  kept.ask((worker) => worker.run(name, task)) as ReturnType<Jobs[Name]>;
