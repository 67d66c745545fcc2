// Answers the commands that pages send.
import path from 'node:path';

import { dialog, ipcMain } from 'electron';
import { reportProblem } from '../platform/app-log.ts';
import { type Answer, callChannel } from '../protocol/bridge.ts';
import { desktopCommands } from '../protocol/commands/desktop.ts';
import type { ResultOf } from '../protocol/commands/index.ts';
import { Problem } from '../protocol/problem.ts';
import type { AppWindow } from './app-window.ts';
import { openInEditor } from './editor.ts';
import { exportSession, pickLogs } from './exchange-dialogs.ts';
import { servePalette } from './serve-palette.ts';
import type { Windows } from './windows.ts';

async function run(windows: Windows, window: AppWindow, name: unknown, input: unknown): Promise<unknown> {
  switch (name) {
    case 'window.describe': {
      const { client, sessionId, problem } = window;
      window.problem = client.root ? undefined : problem;
      return { root: client.root, resume: sessionId, problem } satisfies ResultOf<
        (typeof desktopCommands)[typeof name]
      >;
    }
    case 'window.openProject': {
      const { root } = desktopCommands[name].input.parse(input);
      return root === undefined ? windows.askForFolder() : windows.open(root);
    }
    case 'window.openInEditor': {
      const { path: file, line, folder } = desktopCommands[name].input.parse(input);
      const { settings } = await window.client.call('settings.read', {});
      return openInEditor(path.resolve(folder ?? window.client.root ?? '', file), line, settings.editor);
    }
    case 'window.pickLogs':
      return pickLogs(window);
    case 'window.exportSession':
      return exportSession(window, desktopCommands[name].input.parse(input));
    case 'window.pickModelFile': {
      const filters = [{ name: 'GGUF models', extensions: ['gguf'] }];
      return dialog
        .showOpenDialog(window.browser, { filters, properties: ['openFile'] })
        .then(({ filePaths }) => filePaths[0]);
    }
    case 'window.runAction':
    case 'window.goTo':
    case 'window.takeDestination':
      return servePalette(windows, window, name, input);
    case 'window.showing':
      window.sessionId = desktopCommands[name].input.parse(input).sessionId;
      return undefined;
    default:
      // The client refuses a name that it does not know, and checks the input against the command's schema.
      return window.client.call(name as never, input as never);
  }
}

export function servePages(windows: Windows): void {
  ipcMain.handle(callChannel, async ({ sender, senderFrame }, name: unknown, input: unknown): Promise<Answer> => {
    const window = senderFrame === sender.mainFrame ? windows.ofPage(sender) : undefined;
    try {
      if (!window) throw new Problem('command.sender', 'Only a Sightline window can send commands.');
      return { result: await run(windows, window, name, input) };
    } catch (error) {
      return { problem: reportProblem('window command', error) };
    } finally {
      // What a command caused is on screen by the time that it is answered.
      window?.flush();
    }
  });
}
