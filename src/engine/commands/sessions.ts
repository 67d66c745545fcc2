import type { Session } from '../../agent/session.ts';
import type { sessionCommands } from '../../protocol/commands/sessions.ts';
import type { SessionConfig, SessionEvent } from '../../protocol/events.ts';
import type { LiveUpdate } from '../../protocol/live.ts';
import { Problem } from '../../protocol/problem.ts';
import { atLaunchAddress } from '../session-config.ts';
import { type Caller, type Handlers, subscribe } from './caller.ts';

function configure({ log }: Session, wanted: SessionConfig, { options }: Caller): void {
  const config = atLaunchAddress(wanted, options);
  if (JSON.stringify(config) !== JSON.stringify(log.state.config)) log.append({ type: 'session.configured', config });
}

/** Malformed settings refuse the message here, while the composer still holds it. */
function readyToRun(sessionId: string, caller: Caller): Session {
  const { bench } = caller.project;
  bench.settings();
  bench.permissions.rules(bench.userSettings());
  const session = caller.project.session(sessionId);
  configure(session, session.log.state.config, caller);
  return session;
}

export const sessionHandlers: Handlers<typeof sessionCommands> = {
  'sessions.list': ({ limit, before }, { ledger, project }) => ledger.sessions(project.root, limit, before),

  'session.create': ({ config }, { project, options }) =>
    project.create(atLaunchAddress(config, options)).log.summary(),

  'session.subscribe'({ sessionId, after }, caller) {
    const session = caller.project.session(sessionId);
    const { log } = session;
    log.catchUp();
    session.recover();
    const onEvents = (events: SessionEvent[]) => caller.push({ channel: 'events', sessionId, events });
    const onLive = (update: LiveUpdate) => caller.push({ channel: 'live', sessionId, update });
    const onSummarising = () => caller.push({ channel: 'summarising', sessionId });
    const detach = () => log.off('events', onEvents).off('live', onLive).off('summarising', onSummarising);
    subscribe(caller, sessionId, { detach });
    log.on('events', onEvents).on('live', onLive).on('summarising', onSummarising);
    const events = caller.ledger.events(sessionId, after).filter((event) => event.seq <= log.state.seq);
    return { events, live: log.live };
  },

  'session.unsubscribe': ({ sessionId }, caller) => subscribe(caller, sessionId),

  'session.configure': ({ sessionId, config }, caller) => configure(caller.project.session(sessionId), config, caller),

  'session.rename': ({ sessionId, title }, { project }) =>
    project.session(sessionId).log.append({ type: 'session.titled', title: title.trim() }),

  'session.send': ({ sessionId, ...input }, caller) => readyToRun(sessionId, caller).send(input, caller.attended),

  'session.continue': ({ sessionId }, caller) => readyToRun(sessionId, caller).continue(caller.attended),

  'session.interrupt': async ({ sessionId }, { project }) => ({
    returned: await project.session(sessionId).interrupt(),
  }),

  'input.edit': ({ sessionId, inputId, text, delivery }, { project }) =>
    project.session(sessionId).editInput(inputId, text, delivery),

  'input.remove': ({ sessionId, inputId }, { project }) => project.session(sessionId).removeInput(inputId),

  'approval.resolve'({ sessionId, approvalId, decision }, { project, broadcast }) {
    project.session(sessionId).decide(approvalId, decision);
    if (decision.verdict === 'allow' && decision.remember) broadcast({ channel: 'stale', topic: 'permissions' });
  },

  'blob.read'({ blob }, { ledger }) {
    const base64 = ledger.blobs.read(blob)?.toString('base64');
    if (base64 === undefined) throw new Problem('blob.missing', 'This image is no longer stored.');
    return base64;
  },
};
