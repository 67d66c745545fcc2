// The worker that does jobs on logs or on the data folder.
import { serve } from '../platform/workers.ts';
import { auditLog } from './import-export/audit-log.ts';
import { exportToFile } from './import-export/export.ts';
import { findLogs, importLogs } from './import-export/import.ts';
import { free } from './storage/free.ts';
import { measure } from './storage/measure.ts';

const jobs = { findLogs, importLogs, auditLog, exportToFile, measure, free };
export type Jobs = typeof jobs;

const cancel = new AbortController();

let percent = -1;
function onProgress(share: number): void {
  if (Math.floor(share * 100) === percent) return;
  percent = Math.floor(share * 100);
  void engine.progress.asEvent(share);
}

const api = {
  run: (name: keyof Jobs, task: unknown): Promise<unknown> =>
    jobs[name](task as never, { signal: cancel.signal, onProgress }),
  cancel: () => cancel.abort(),
};
export type JobsApi = typeof api;

const engine = serve<{ progress(share: number): void }>(api);
