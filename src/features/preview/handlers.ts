import { pagePolicy } from '../../agent/loop/browser.ts';
import type { Session } from '../../agent/session/session.ts';
import type { previewCommands } from '../../protocol/commands/preview.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import type { BrowserWindow } from '../../tools/browser/shared-browser.ts';
import { type Caller, type Handlers, subscribe } from '../caller.ts';

const windows = new WeakMap<Caller, BrowserWindow>();

function gateOf({ project }: Caller, sessionId: string | undefined) {
  return project.workdirs.browser.gateOf(sessionId && project.session(sessionId).log.id);
}

export const previewHandlers: Handlers<typeof previewCommands> = {
  'preview.offer'(_, caller) {
    if (windows.has(caller)) return;
    const { project } = caller;
    const { browser } = project.workdirs;
    const window: BrowserWindow = { send: (order) => caller.push({ channel: 'browser', order }) };
    windows.set(caller, window);
    const takeBack = browser.offer(window);
    const closeFinished = ({ parent, log }: Session, events: SessionEvent[]) => {
      if (parent && events.some(({ type }) => type === 'turn.ended')) browser.closePage(log.id);
    };
    project.on('events', closeFinished);
    subscribe(caller, 'browser', {
      detach() {
        project.off('events', closeFinished);
        takeBack();
      },
    });
  },

  'preview.answer': ({ id, ...answer }, caller) =>
    caller.project.workdirs.browser.answer(windows.get(caller), id, answer),

  'preview.judge'({ sessionId, url }, caller) {
    const { project } = caller;
    const session = sessionId ? project.session(sessionId) : undefined;
    return gateOf(caller, sessionId).judge(url, pagePolicy(project.workdirOf(sessionId), session));
  },

  'preview.adopt': ({ sessionId }, { project }) => project.workdirs.browser.adopt(project.session(sessionId).log.id),

  async 'preview.servers'({ sessionId }, { project }) {
    const servers = await project.workdirs.browser.servers();
    const isOwn = (server: { sessionId?: string }) => Number(sessionId !== undefined && server.sessionId === sessionId);
    return servers
      .toSorted((a, b) => isOwn(b) - isOwn(a))
      .map(({ port, terminalId, title, sessionId }) => ({
        port,
        terminalId,
        title,
        sessionId,
        url: `http://localhost:${port}/`,
      }));
  },

  'preview.blocked'({ sessionId }, caller) {
    const { browser } = caller.project.workdirs;
    const tell = () => caller.push({ channel: 'stale', topic: 'preview' });
    browser.on('blocked', tell);
    subscribe(caller, 'preview', { detach: () => browser.off('blocked', tell) });
    return gateOf(caller, sessionId).blocked;
  },

  'preview.allow'({ sessionId, origin }, caller) {
    if (gateOf(caller, sessionId).allow(origin)) return;
    const wayOut = 'If a rule denies it, remove that rule in Settings, under Permissions.';
    throw new Problem('preview.not-allowable', `${origin} is not waiting to be allowed. ${wayOut}`);
  },
};
