import type { previewCommands } from '../../protocol/commands/preview.ts';
import { loopbackPort } from '../../protocol/ports.ts';
import type { BrowserWindow } from '../../tools/browser/shared-browser.ts';
import { type Caller, type Handlers, subscribe } from '../caller.ts';

const windows = new WeakMap<Caller, BrowserWindow>();

export const previewHandlers: Handlers<typeof previewCommands> = {
  'preview.offer'(_, caller) {
    if (windows.has(caller)) return;
    const window: BrowserWindow = { send: (order) => caller.push({ channel: 'browser', order }) };
    subscribe(caller, 'browser', { detach: caller.project.workdirs.browser.offer(window) });
    windows.set(caller, window);
  },

  'preview.answer': ({ id, ...answer }, caller) =>
    caller.project.workdirs.browser.answer(windows.get(caller), id, answer),

  'preview.judge': ({ url }, { project }) =>
    project.workdir.ownPorts().includes(loopbackPort(url.replace(/^ws/, 'http')) ?? 0)
      ? { allowed: true }
      : { allowed: false, why: 'This is not one of the project’s own servers.' },

  'preview.servers': (_, { project }) =>
    project.terminals
      .list()
      .toReversed()
      .flatMap(({ id, title, sessionId, ports }) =>
        ports.map((port) => ({ url: `http://localhost:${port}/`, port, terminalId: id, title, sessionId })),
      ),

  'preview.blocked': () => [],

  'preview.allow'() {},
};
