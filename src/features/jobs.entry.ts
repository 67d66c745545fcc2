// The worker that does one job on logs or on the data folder, and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { describeProblem, type ProblemData } from '../protocol/problem.ts';
import { exportToFile } from './import-export/export.ts';
import { findLogs, importLogs } from './import-export/import.ts';
import { free } from './storage/free.ts';
import { measure } from './storage/measure.ts';

const jobs = { findLogs, importLogs, exportToFile, measure, free };
export type Jobs = typeof jobs;
export type JobNews = { share: number } | { result: unknown } | { problem: ProblemData };

const tell = (news: JobNews) => parentPort?.postMessage(news);
const cancel = new AbortController();
parentPort?.once('message', () => cancel.abort());

let percent = -1;
function onProgress(share: number): void {
  if (Math.floor(share * 100) === percent) return;
  percent = Math.floor(share * 100);
  tell({ share });
}

const { name, task }: { name: keyof Jobs; task: never } = workerData;
try {
  tell({ result: await jobs[name](task, { signal: cancel.signal, onProgress }) });
} catch (error) {
  tell({ problem: describeProblem(error) });
}
parentPort?.close();
