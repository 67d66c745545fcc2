import { expectToFit } from '../../agent/session/limits.ts';
import { modeOf, rootOf, treeOf } from '../../agent/session/lineage.ts';
import type { Session } from '../../agent/session/session.ts';
import { tellParent } from '../../agent/sub-agents/stepping-in.ts';
import { expectFolder } from '../../platform/paths.ts';
import type { sessionCommands } from '../../protocol/commands/sessions.ts';
import type { SessionConfig } from '../../protocol/events/events.ts';
import { ifPossible, Problem } from '../../protocol/problem.ts';
import { type Caller, type Handlers, subscribe } from '../caller.ts';
import { inWorker } from '../in-worker.ts';
import { clearCodeIndex } from '../storage/clear-code-index.ts';
import { deleteSession, resumeDeletions } from '../storage/delete-session.ts';
import { expectStillRunning } from '../takeover/relay.ts';
import { worksHere } from '../takeover/runner-link.ts';
import { readPage } from './read-page.ts';
import { atLaunchAddress, withOptions } from './session-config.ts';
import { subscribeTo } from './subscription.ts';
import { cancelTitle, makeTitle } from './titles.ts';

/** A sub-agent has no mode of its own. */
function configure(session: Session, wanted: SessionConfig, caller: Caller): void {
  const { log } = session;
  const config = atLaunchAddress(session.parent ? { ...wanted, mode: modeOf(session) } : wanted, caller);
  if (JSON.stringify(config) !== JSON.stringify(log.state.config)) log.append({ type: 'session.configured', config });
}

/** Malformed settings refuse the message here, while the composer still holds it. */
function expectSoundSettings({ project: { workdir } }: Caller): void {
  workdir.settings();
  workdir.permissions.rules(workdir.userSettings());
}

function readyToRun(sessionId: string, caller: Caller): Session {
  expectSoundSettings(caller);
  const session = caller.project.session(sessionId);
  expectStillRunning(session, caller);
  configure(session, session.log.state.config, caller);
  return session;
}

export const sessionHandlers: Handlers<typeof sessionCommands> = {
  'message.check'({ config, text }, caller) {
    expectFolder(caller.project.root);
    expectSoundSettings(caller);
    expectToFit(text, config.model);
  },

  'session.create': ({ config }, caller) =>
    caller.project.create({ config: atLaunchAddress(config, caller) }).log.summary(),

  'session.subscribe'({ sessionId, after, subAgents }, caller) {
    const session = caller.project.session(sessionId);
    const { log } = session;
    log.catchUp();
    session.recover();
    const subscription = subscribeTo(session, subAgents ?? false, caller);
    const events = after === undefined ? [] : [...log.reader.pages({ after, through: log.state.seq })].flat();
    return { state: log.state, events, live: log.live, pid: process.pid, name: caller.name, subscription };
  },

  'session.page': ({ sessionId, ...place }, { project }) => readPage(project.session(sessionId).log, place),

  'session.messages': async ({ sessionId }, { project }) =>
    (await project.session(sessionId).log.folds.preserved.load()).words
      .filter(({ kind, byAgent }) => !byAgent && (kind === 'request' || kind === 'interjection'))
      .map(({ seq, text, kind }) => ({ seq, text: text.slice(0, 60), interjected: kind === 'interjection' })),

  'session.mode': ({ sessionId }, { project }) => modeOf(project.session(sessionId)),

  'session.unsubscribe': ({ sessionId }, caller) => subscribe(caller, sessionId),

  'session.configure': ({ sessionId, config }, caller) => configure(caller.project.session(sessionId), config, caller),

  'session.applyOptions'({ sessionId }, caller) {
    const session = caller.project.session(sessionId);
    const config = withOptions(session.log.state.config, caller.options);
    // With no `--model`, `--base-url` is meant for the session's own.
    configure(session, config, { ...caller, options: { ...caller.options, model: config.model?.name } });
  },

  'session.send'({ sessionId, onlyHere: _, ...input }, caller) {
    const session = readyToRun(sessionId, caller);
    const joined = session.busy || Boolean(caller.relayed);
    session.send(input, caller.attended);
    return { joined };
  },

  'session.continue': ({ sessionId }, caller) => readyToRun(sessionId, caller).continue(caller.attended),

  async 'session.interrupt'({ sessionId }, { project, relayed, name = 'another Sightline process' }) {
    const session = project.session(sessionId);
    const wasLive = treeOf(session).some(worksHere);
    if (relayed && worksHere(session) && !session.stopping)
      ifPossible(() => session.log.append({ type: 'notice', level: 'info', text: `Stopped from ${name}.` }));
    if (session.busy) tellParent(session, 'stopped');
    return { wasLive, returned: await session.interrupt() };
  },

  'input.hold': ({ sessionId, inputId }, { project }) => project.session(sessionId).holdInput(inputId),

  'input.edit': ({ sessionId, inputId, text, delivery }, { project }) =>
    project.session(sessionId).editInput(inputId, text, delivery),

  'input.remove': ({ sessionId, inputId }, { project }) => project.session(sessionId).removeInput(inputId),

  'approval.resolve'({ sessionId, approvalId, decision }, { project, broadcast, name }) {
    const session = project.session(sessionId);
    session.decide(approvalId, decision, name);
    if (decision.verdict === 'reject') tellParent(session, 'rejected', decision.reason);
    if (decision.verdict === 'allow' && decision.remember) broadcast({ channel: 'stale', topic: 'permissions' });
  },

  'blob.read'({ blob }, { ledger }) {
    const base64 = ledger.blobs.read(blob)?.toString('base64');
    if (base64 === undefined) throw new Problem('blob.missing', 'This image is no longer stored.');
    return base64;
  },

  'sessions.list'({ limit, before, archived }, caller) {
    const { ledger, project, attended } = caller;
    // Every window asks for this as it opens.
    if (attended) void resumeDeletions(caller);
    return ledger.sessions(project.root, limit, before, archived).flatMap(({ id }) => ledger.tree(id));
  },

  'session.family': ({ sessionId }, { ledger, project }) => ledger.tree(rootOf(project.session(sessionId)).log.id),

  'session.rename': ({ sessionId, title }, { project }) =>
    project.session(sessionId).log.append({ type: 'session.titled', title: title.replace(/\s+/g, ' ').trim() }),

  'session.makeTitle'({ sessionId }, { project, subscriptions }) {
    subscriptions.set(`title:${sessionId}`, { detach: () => cancelTitle(sessionId) });
    return makeTitle(project, project.session(sessionId));
  },

  async 'session.archive'({ sessionId, archived }, { ledger, project }) {
    const { log } = project.session(sessionId);
    if (log.state.parent || log.state.taskId) {
      throw new Problem(
        'session.kept',
        `This belongs to ${log.state.parent ? 'the session that started it' : 'a task'}.`,
      );
    }
    if (archived && ledger.tree(sessionId).some(({ status }) => status === 'running' || status === 'waiting')) {
      throw new Problem('session.kept', 'This session is running. Stop it first.');
    }
    if (archived !== Boolean(log.state.archived)) log.append({ type: 'session.archived', archived });
    if (!archived) return;
    const commands = ledger.tree(sessionId).flatMap(({ id }) => project.terminals.commandsOf(id));
    await Promise.all(commands.map((command) => command.stop()));
  },

  'session.delete': ({ sessionId }, caller) => deleteSession(caller, sessionId),

  'storage.measure': (_, { home }) => inWorker('measure', home),

  'storage.clearCodeIndex': (_, caller) => clearCodeIndex(caller),
};
