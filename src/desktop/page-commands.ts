// Answers the commands that pages send.

import path from 'node:path';
import { ipcMain, Menu } from 'electron';
import { reportProblem } from '../platform/app-log.ts';
import { type Answer, callChannel } from '../protocol/bridge.ts';
import { type Command, dispatcher } from '../protocol/commands/define.ts';
import { desktopCommands } from '../protocol/commands/desktop.ts';
import { engineCommands, type HandlersOf } from '../protocol/commands/index.ts';
import { Problem } from '../protocol/problem.ts';
import { isRemote, parseRemote, remoteAddress } from '../protocol/remote.ts';
import type { AppWindow } from './app-window.ts';
import { callRightSide } from './command-sides.ts';
import { openInEditor, openRemoteFile } from './editor.ts';
import { exportSession, pickLogs, pickModelFile } from './file-dialogs.ts';
import { previewPaneHandlers } from './preview/handlers.ts';
import { hasDevContainer, suggestHosts } from './remote-suggestions.ts';
import type { Windows } from './windows.ts';

const handlers: HandlersOf<typeof desktopCommands, { windows: Windows; window: AppWindow }> = {
  ...previewPaneHandlers,

  'window.describe'(_, { window }) {
    const { root, sessionId, problem, remote } = window;
    if (root && remote?.connecting.isOpen !== false) window.problem = undefined;
    const described = { root, resume: sessionId, problem };
    if (!remote) return { ...described, hasDevContainer: root !== undefined && hasDevContainer(root) };
    return { ...described, remote: remote.place, link: remote.link.status, connecting: remote.connecting };
  },

  'window.reconnect': (_, { window }) => window.remote?.link.retry(),

  'window.forwards': (_, { window }) => window.ports?.forwards ?? [],

  'window.forwardPort': async ({ port }, { window }) => void (await window.ports?.add(port)),

  'window.stopForward': ({ port }, { window }) => window.ports?.stop(port),

  'window.answerPrompt': ({ id, text }, { window }) => window.remote?.answer(id, text),

  'window.lending': async (_, { window: { lender } }) => (await lender?.status()) ?? { offers: [], faults: [] },

  'window.lend': ({ ids }, { window }) => window.lender?.choose(ids),

  'window.cancelConnecting': (_, { window }) => window.remote?.cancel(),

  'window.suggestHosts': ({ kind }) => suggestHosts(kind),

  'window.openInstead'({ root: named }, { windows, window }) {
    const root = named && isRemote(named) ? remoteAddress(parseRemote(named)) : named;
    const { remote } = window;
    const options = remote?.connection.options;
    if (root === window.root) return window.load(root, options);
    // A window that never opened its project has nothing to ask before it closes, so it serves the next.
    if (remote && !remote.connecting.isOpen && !windows.ofProject(root))
      // Trust was given to the folder that was named, and a session belongs to it.
      return window.load(root, isRemote(root) ? { ...options, trust: undefined, resume: undefined } : undefined);
    windows.open(root);
    window.browser.close();
  },

  'window.openProject': ({ root, destination }, { windows }) =>
    root === undefined ? windows.askForFolder(destination) : windows.goTo(root, destination),

  async 'window.openInEditor'({ path: file, line, folder }, { window }) {
    const { settings } = await window.local.call('settings.read', {});
    const { remote } = window;
    if (remote) {
      const root = await remote.root();
      return openRemoteFile(remote.place, root, path.posix.resolve('/', folder ?? root, file), line, settings.editor);
    }
    return openInEditor(path.resolve(folder ?? window.root ?? '', file), line, settings.editor);
  },

  'window.pickLogs': (_, { window }) => pickLogs(window),

  'window.exportSession': (input, { window }) => exportSession(window, input),

  'window.pickModelFile': (_, { window }) => pickModelFile(window),

  'window.showing'({ sessionId }, { window }) {
    window.sessionId = sessionId;
  },

  'window.runAction'({ action }, { window: { browser } }) {
    const item = Menu.getApplicationMenu()?.getMenuItemById(action);
    if (!item) throw new Problem('command.unknown', `There is no menu item ${action}.`);
    item.click(undefined, browser, browser.webContents);
  },

  'window.goTo': ({ root, destination }, { windows }) => windows.goTo(root, destination),

  'overview.read': (_, { windows, window }) => windows.beside(window),

  'overview.answer': (answer, { windows }) => windows.projects.overview.answer(answer),

  'overview.visit'({ project, sessionId, terminalId }, { windows }) {
    windows.projects.overview.expectOpen(project);
    windows.goTo(project, sessionId === undefined ? undefined : { sessionId, terminalId });
  },

  'window.takeDestination'(_, { window }) {
    const { destination } = window;
    window.destination = undefined;
    return destination;
  },
};
const dispatch = dispatcher(desktopCommands, handlers);

/** Only these names are passed on to the engine. To a page, a host command is as unknown as any other name. */
const forwarded = new Set(
  Object.entries<Command>(engineCommands).flatMap(([name, { hostOnly }]) => (hostOnly ? [] : name)),
);

function forward({ root, link, local, ports }: AppWindow, name: never, input: never): Promise<unknown> {
  return ports && root
    ? callRightSide(name, input, { address: root, local, remote: link, ports })
    : link.call(name, input);
}

export function servePages(windows: Windows): void {
  ipcMain.handle(callChannel, async ({ sender, senderFrame }, name: string, input: unknown): Promise<Answer> => {
    const window = senderFrame === sender.mainFrame ? windows.ofPage(sender) : undefined;
    try {
      if (!window) throw new Problem('command.sender', 'Only a Sightline window can send commands.');
      if (forwarded.has(name)) return { result: await forward(window, name as never, input as never) };
      return { result: await dispatch(name, input, { windows, window }) };
    } catch (error) {
      return { problem: reportProblem('window command', error) };
    } finally {
      // What a command caused is on screen by the time that it is answered.
      window?.flush();
    }
  });
}
