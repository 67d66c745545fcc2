// The log in SIGHTLINE_HOME/logs. It records only where something broke. An error's message, a program's
// arguments and its output can all quote a secret or the conversation, so none of them is written.
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { errorMonitor } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import type { Worker } from 'node:worker_threads';
import { describeProblem, type ProblemData } from '../protocol/problem.ts';
import { entryPath, sightlineHome } from './app-paths.ts';

/** In bytes. One older file is kept. */
const largestLog = 512 * 1024;
const longestEntry = 4000;
const crashSignals = ['SIGSEGV', 'SIGABRT', 'SIGBUS', 'SIGILL', 'SIGFPE', 'SIGTRAP'];

export const logFile = (): string => path.join(sightlineHome(), 'logs', 'sightline.log');

/** `text` must be made of Sightline's own words. */
export function writeLog(text: string): void {
  const file = logFile();
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > largestLog) fs.renameSync(file, `${file}.old`);
    const entry = `${new Date().toISOString()} [${process.pid}] ${text.slice(0, longestEntry)}\n`;
    fs.appendFileSync(file, entry, { mode: 0o600 });
  } catch {
    // A log that cannot be written must not become a failure of its own.
  }
}

function trace(error: unknown): string {
  if (!(error instanceof Error)) return `a thrown ${typeof error}`;
  const { name, message, stack = '', code, syscall } = error as NodeJS.ErrnoException;
  const kind = [name, code, syscall].filter((word) => typeof word === 'string' && /^[A-Za-z_]{1,50}$/.test(word));
  // A message may have lines that look like frames.
  const start = stack.indexOf(`: ${message}\n`);
  const rest = start >= 0 ? stack.slice(start + message.length + 2) : message ? '' : stack;
  return [kind.join(' '), ...rest.split('\n').filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line))].join('\n');
}

/** `describeProblem`, which also logs the error if it is a bug. `place` says what was being done. */
export function reportProblem(place: string, error: unknown): ProblemData {
  const problem = describeProblem(error);
  if (problem.code === 'unexpected') writeLog(`${place}: ${trace(error)}`);
  return problem;
}

/** Logs every failure of Sightline's own processes. Other programs often fail, so only their crashes are logged. */
function logExit({ spawnargs, spawnfile, killed }: ChildProcess, code: number | null, signal: string | null): void {
  const own = spawnargs.find((argument) => path.dirname(argument) === path.dirname(entryPath('')));
  if (own ? code === 0 || killed : !crashSignals.includes(signal ?? '')) return;
  writeLog(`child process ${path.basename(own ?? spawnfile)} ended with ${signal ?? `exit code ${code}`}`);
}

/** From now on, logs each child process and worker that crashes, wherever it is started. */
export function logCrashedChildren(): void {
  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once('exit', (code, signal) => logExit(child, code, signal));
  });
  subscribe('worker_threads', (message) => {
    (message as { worker: Worker }).worker.on(errorMonitor, (error) => reportProblem('worker', error));
  });
}
