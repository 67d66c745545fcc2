// Only a session's writer can change it, so these commands go to whichever engine runs its turn.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Session } from '../../agent/session/session.ts';
import type { EngineCommands } from '../../protocol/commands/index.ts';
import { type Runner, runnerName } from '../../protocol/events/runner.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Caller } from '../caller.ts';
import { familyOf, greeted, linkToRunner, outOfReach, runnerElsewhere, worksHere } from './runner-link.ts';

type Name = keyof EngineCommands;
type Input = { sessionId?: string; onlyHere?: boolean; text?: string };
type Sender = Pick<Caller, 'name' | 'attended'>;

export const relayedCommands = [
  'session.send',
  'session.continue',
  'session.interrupt',
  'session.configure',
  'session.rename',
  'session.compact',
  'input.hold',
  'input.edit',
  'input.remove',
  'approval.resolve',
  'permissions.revoke',
  'summary.read',
  'summary.edit',
  'summary.update',
  'summary.cancel',
  'pin.add',
  'pin.remove',
  'pin.enforce',
  'warning.dismiss',
  'warning.tell',
  'errors.tell',
  'changes.keep',
  'changes.revert',
  'changes.redo',
  'changes.commit',
] as const satisfies Name[];

/** A turn may begin or end while a command is on its way. The command then looks for the writer again. */
const retries = { count: 20, ms: 50 };
const notDone = Symbol('not done');

const hasCode = (error: unknown, pattern: RegExp): error is Problem =>
  error instanceof Problem && pattern.test(error.code);

export const turnMoved = () => new Problem('session.moved', 'That turn has just ended. Try again.');

/** A relayed command must not begin work in an engine that has none left, since a `run` is then about to exit. */
export function expectStillRunning(session: Session, { relayed }: Caller): void {
  if (relayed && !familyOf(session).some(worksHere)) throw turnMoved();
}

/** Runs `here`, unless another engine has the turn. */
export async function atWriter(name: Name, input: Input, caller: Caller, here: () => unknown): Promise<unknown> {
  if (!input.sessionId) return here();
  const session = caller.project.session(input.sessionId);
  if (caller.relayed) {
    // A turn that is being stopped would only hand the message back.
    if (name === 'session.send' && session.stopping) await session.idle();
    expectStillRunning(session, caller);
  }
  if (caller.relayed || input.onlyHere) return here();
  for (let left = retries.count; ; left--) {
    const runner = runnerElsewhere(session);
    try {
      const result = await (runner ? relay(session, runner, { name, input, sender: caller, left }) : here());
      if (result !== notDone) return result;
    } catch (error) {
      const isBusy = hasCode(error, /^session\.busy$/);
      // All of the summary is in the ledger too, except whether a model is revising it.
      if (isBusy && name === 'summary.read') return here();
      if (runner || left === 0 || !isBusy) throw error;
    }
    await sleep(retries.ms);
  }
}

/** Resolves to `notDone` if the command did nothing and there are tries `left`. */
async function relay(
  session: Session,
  runner: Partial<Runner>,
  { name, input, sender, left }: { name: Name; input: Input; sender: Sender; left: number },
): Promise<unknown> {
  const { log } = session;
  const after = log.state.seq;
  const link = linkToRunner(session, runner, sender);
  let isSent = false;
  try {
    if (!link) throw new Problem('engine.unreachable', 'It does not listen, and may be of an older release.');
    await greeted(link, runner);
    isSent = true;
    return await link.call(name as never, input as never);
  } catch (error) {
    if (!hasCode(error, /^(link\.|engine\.unreachable$|project\.closed$|session\.moved$)/)) throw error;
    const isUnknown = isSent && error.code !== 'session.moved';
    if (isUnknown && name === 'session.send') {
      const queued = [...log.reader.pages({ types: ['input.queued'], after })].flat();
      if (queued.some(({ text }) => text === input.text)) return { joined: true };
    }
    // A silent process may yet wake up and act.
    if (isUnknown && (error.code === 'link.silent' || !['session.send', 'session.interrupt'].includes(name))) {
      const advice = 'Check whether this was done before you try again.';
      throw new Problem('link.lost', `No answer came from ${runnerName(runner)}, which ran this turn. ${advice}`);
    }
    if (left > 0 && error.code !== 'link.version') return notDone;
    throw outOfReach(runner, `cannot be reached. ${error.message.replace(/\.$/, '')}`);
  } finally {
    link?.close();
    log.catchUp();
  }
}

/** Resolves once the session's turn has ended, wherever it ran. */
export async function stopAnywhere(session: Session, caller: Caller): Promise<void> {
  await atWriter('session.interrupt', { sessionId: session.log.id }, caller, () => session.interrupt());
}
