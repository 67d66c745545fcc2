// Both ends of a process that may load a model. A fault in the model's native code then ends nothing else.
import { type ChildProcess, fork } from 'node:child_process';
import os from 'node:os';
import { entryPath } from '../platform/app-paths.ts';
import { type Channel, messageChannel, serve } from '../platform/workers.ts';
import { causeOf } from '../protocol/problem.ts';

export interface Started<Api extends object> {
  child: ChildProcess;
  api: Channel<Api>;
}

/** Starts NAME.entry.ts without the `withheld` variables. `lost` hears how it ended. */
export function startProcess<Api extends object>(
  name: string,
  { offered = {}, withheld = [] }: { offered?: object; withheld?: string[] },
  lost: (how: string) => void,
): Started<Api> {
  const unset = Object.fromEntries([...withheld, 'NODE_OPTIONS'].map((variable) => [variable, undefined]));
  const child = fork(entryPath(name), {
    env: { ...process.env, ...unset, ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    cwd: os.tmpdir(),
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  child.on('exit', (code, signal) => lost(signal ?? `exit code ${code}`));
  child.on('error', (error) => lost(causeOf(error)));
  return { child, api: messageChannel<Api>(offered, child, (message) => child.send(message, () => {})) };
}

/** Offers `api` to the process that started this one, for as long as that lives. */
export function serveParent<Parent extends object>(api: object): Channel<Parent> {
  // An ordinary exit would wait for the model and the watcher. A transaction that is cut short leaves no trace.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  // Ctrl+C reaches the whole process group, and is the engine's to act on.
  process.on('SIGINT', () => {});
  return serve<Parent>(api);
}
