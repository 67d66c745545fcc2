import { factsOf } from '../../agent/warnings/warning-policy.ts';
import { forClients } from '../../audit/receipt.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { auditCommands } from '../../protocol/commands/audit.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Handlers, subscribe } from '../caller.ts';
import { knownKeys } from '../import-export/handlers.ts';
import { inKeptWorker } from '../in-worker.ts';
import { sessionHandlers } from '../sessions/handlers.ts';
import { goOnIfAnswered, goOnToTell } from './paused-turn.ts';
import { runAgain } from './run-again.ts';

/** Beyond the stretch that was asked for, a turn's last checks are enough to show its course. */
const mostOtherChecks = 50;

const checkOf = (sessionId: string) => `check:${sessionId}`;

export const auditHandlers: Handlers<typeof auditCommands> = {
  async 'audit.read'({ sessionId, from, through }, { project }) {
    const { auditor, announcer, log, workdir, busy } = project.session(sessionId);
    // An interrupted turn does not wait for its last command's changes to be recorded.
    if (!busy && log.reader.last('turn.ended')?.outcome === 'interrupted') await workdir.checkpoints.settle();
    const receipts = await auditor.read({ from, through, countLines: true });
    // The user may have mended a file outside Sightline, which the sidebar has yet to hear of.
    const { receipt, turn } = log.state;
    if ((receipt?.warnings || receipt?.earlierWarnings) && !turn) announcer.lookSoon();
    const isAsked = (seq: number) => from !== undefined && seq >= from && seq <= (through ?? seq);
    return receipts.map(forClients).map(({ checks, ...audit }) => ({
      ...audit,
      checks: checks.filter(({ seq }, index) => isAsked(seq) || index >= checks.length - mostOtherChecks),
    }));
  },

  async 'warning.dismiss'({ sessionId, warningId, dismissed }, { project, ledger }) {
    const raisedIn = ({ id }: { id: string }) =>
      [...ledger.reader(id).pages({ types: ['warning.raised'] })].flat().some((event) => event.warningId === warningId);
    // A sub-agent's warning is dismissed in its own session, where every session above it sees that.
    const owner = project.session(ledger.tree(sessionId).find(raisedIn)?.id ?? sessionId);
    owner.log.append({ type: 'warning.dismissed', warningId, dismissed });
    if (dismissed) await goOnIfAnswered(owner);
  },

  async 'warning.tell'({ sessionId, warningId, step }, caller) {
    const { auditor } = caller.project.session(sessionId);
    const [turn] = await auditor.read({ from: step, through: step });
    const warning = turn?.warnings.find(({ id }) => id === warningId);
    if (!warning) throw new Problem('warning.gone', 'That warning is no longer in the conversation.');
    // A sub-agent that is still at work is told itself, since its parent may be waiting for it.
    const worker = warning.subAgent && caller.project.session(warning.subAgent.sessionId);
    const advice = prompt('warnings', warning.kind);
    const text = prompt('warnings', 'from-user', { ...factsOf(warning), advice, subAgent: worker && !worker.busy });
    const listener = worker?.busy ? worker : caller.project.session(sessionId);
    await sessionHandlers['session.send'](
      { sessionId: listener.log.id, text, delivery: 'interject', untyped: true },
      caller,
    );
    goOnToTell(listener, warning);
  },

  async 'check.runAgain'({ sessionId, seq, command }, caller) {
    const { project, subscriptions } = caller;
    // A page that was reloaded has forgotten its running check and cannot stop it, so a new one takes its place.
    const stop = new AbortController();
    const subscription = { detach: () => stop.abort() };
    subscribe(caller, checkOf(sessionId), subscription);
    try {
      await runAgain(project, project.session(sessionId), { seq, command }, stop.signal);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      if (subscriptions.get(checkOf(sessionId)) === subscription) subscriptions.delete(checkOf(sessionId));
    }
  },

  'check.stop': ({ sessionId }, caller) => subscribe(caller, checkOf(sessionId)),

  'audit.log': async ({ file }, caller) =>
    inKeptWorker('auditLog', {
      home: caller.home,
      root: caller.projectIfAny?.root,
      keys: await knownKeys(caller),
      file,
    }),
};
