// The worker that does one import, search or export, and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { describeProblem, type ProblemData } from '../../protocol/problem.ts';
import { exportToFile } from './export.ts';
import { findLogs, importLogs } from './import.ts';

const jobs = { findLogs, importLogs, exportToFile };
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
