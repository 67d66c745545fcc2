// Answers the commands that pages send.

import path from 'node:path';
import { ipcMain, Menu } from 'electron';
import { reportProblem } from '../platform/app-log.ts';
import { type Answer, callChannel } from '../protocol/bridge.ts';
import { type Command, dispatcher } from '../protocol/commands/define.ts';
import { desktopCommands } from '../protocol/commands/desktop.ts';
import { engineCommands, type HandlersOf } from '../protocol/commands/index.ts';
import { Problem } from '../protocol/problem.ts';
import type { AppWindow } from './app-window.ts';
import { openInEditor } from './editor.ts';
import { exportSession, pickLogs, pickModelFile } from './file-dialogs.ts';
import type { Windows } from './windows.ts';

const handlers: HandlersOf<typeof desktopCommands, { windows: Windows; window: AppWindow }> = {
  'window.describe'(_, { window }) {
    const { root, sessionId, problem } = window;
    if (root) window.problem = undefined;
    return { root, resume: sessionId, problem };
  },

  'window.openProject': ({ root, destination }, { windows }) =>
    root === undefined ? windows.askForFolder(destination) : windows.goTo(root, destination),

  async 'window.openInEditor'({ path: file, line, folder }, { window }) {
    const { settings } = await window.link.call('settings.read', {});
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

export function servePages(windows: Windows): void {
  ipcMain.handle(callChannel, async ({ sender, senderFrame }, name: string, input: unknown): Promise<Answer> => {
    const window = senderFrame === sender.mainFrame ? windows.ofPage(sender) : undefined;
    try {
      if (!window) throw new Problem('command.sender', 'Only a Sightline window can send commands.');
      if (forwarded.has(name)) return { result: await window.link.call(name as never, input as never) };
      return { result: await dispatch(name, input, { windows, window }) };
    } catch (error) {
      return { problem: reportProblem('window command', error) };
    } finally {
      // What a command caused is on screen by the time that it is answered.
      window?.flush();
    }
  });
}
