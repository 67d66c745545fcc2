// One process runs a turn while others may show it. This says which one runs it, and lets the others stop it.

import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Runner, runnerName } from '../../protocol/events/runner.ts';
import { Problem } from '../../protocol/problem.ts';
import type { SessionScope } from './scope.ts';

const lookEveryMs = 250;
const patienceMs = 5000;

export const thisProcess: Runner = {
  pid: process.pid,
  command: ['run', 'tasks', 'acp'].find((command) => command === process.argv[2]),
};

/** Only the runner may write the session, and a process id may have been reused, so the request is a file. */
const requestFile = ({ workdir, log }: SessionScope) => path.join(workdir.home, 'locks', `${log.id}.stop`);

/** For the process that runs the session. Calls `stop` when another asks, until the returned function is called. */
export function hearStopRequests(session: SessionScope, stop: () => void): () => void {
  const file = requestFile(session);
  const take = () => {
    try {
      fs.unlinkSync(file);
      return true;
    } catch {
      return false;
    }
  };
  // One that is there already was meant for an earlier turn.
  take();
  const timer = setInterval(() => fs.existsSync(file) && take() && stop(), lookEveryMs).unref();
  return () => clearInterval(timer);
}

/** Resolves once the other process's turn has ended. The request is withdrawn if it is not heard in time. */
export async function stopElsewhere(session: SessionScope & { runsElsewhere(): boolean }): Promise<void> {
  const { turn } = session.log.state;
  const file = requestFile(session);
  const failure = (cause: string) =>
    new Problem(
      'session.busy',
      `The turn was not stopped: ${runnerName(turn?.runner)} runs it, and ${cause}. Stop it there, or end that process.`,
    );
  await fs.promises.writeFile(file, '').catch((error: Error) => {
    throw failure(`could not be asked (${error.message})`);
  });
  try {
    for (const until = performance.now() + patienceMs; session.runsElsewhere(); await sleep(lookEveryMs / 5)) {
      if (session.log.state.turn?.startedAt !== turn?.startedAt && !fs.existsSync(file)) return;
      if (performance.now() > until) throw failure('has not answered. It may be suspended');
    }
  } finally {
    await fs.promises.rm(file, { force: true });
  }
}
