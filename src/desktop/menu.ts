import { BrowserWindow, dialog, Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuAction } from '../protocol/bridge.ts';
import { describeProblem } from '../protocol/problem.ts';
import type { Windows } from './windows.ts';

const separator = { type: 'separator' } as const;

export function installMenu(windows: Windows): void {
  const item = (label: string, accelerator: string, action: MenuAction): MenuItemConstructorOptions => ({
    id: action,
    label,
    accelerator,
    click(_item, browser) {
      if (browser instanceof BrowserWindow) windows.ofPage(browser.webContents)?.push({ channel: 'menu', action });
    },
  });
  const openFolder = () =>
    windows
      .askForFolder()
      .catch((error) => dialog.showErrorBox('The folder cannot be opened', describeProblem(error).message));
  const isMac = process.platform === 'darwin';
  // On macOS, Option with an arrow moves the caret.
  const inTree = isMac ? 'Cmd+Alt' : 'Alt';

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      {
        label: '&File',
        submenu: [
          item('New Session', 'CmdOrCtrl+N', 'new-session'),
          item('Import Sessions…', 'CmdOrCtrl+Shift+M', 'import'),
          { label: 'Open Folder…', accelerator: 'CmdOrCtrl+O', click: openFolder },
          { label: 'Recent Projects', accelerator: 'CmdOrCtrl+Shift+O', click: () => windows.open() },
          separator,
          item('Settings…', 'CmdOrCtrl+,', 'settings'),
          separator,
          { role: 'close', accelerator: isMac ? 'Cmd+W' : 'Ctrl+Shift+W' },
          ...(isMac ? [] : [{ role: 'quit' } as const]),
        ],
      },
      { role: 'editMenu' },
      {
        label: '&View',
        submenu: [
          item('Narration', 'CmdOrCtrl+1', 'detail-narration'),
          item('Actions', 'CmdOrCtrl+2', 'detail-actions'),
          item('Everything', 'CmdOrCtrl+3', 'detail-everything'),
          item('Pin the Selected Text', 'CmdOrCtrl+Shift+P', 'pin-selection'),
          separator,
          item('Sidebar', 'CmdOrCtrl+B', 'toggle-sidebar'),
          item('Side Panel', 'CmdOrCtrl+Shift+B', 'toggle-side-panel'),
          item('Terminal', 'Ctrl+`', 'toggle-terminal'),
          item('New Shell', 'Ctrl+Shift+`', 'new-shell'),
          separator,
          { role: 'zoomIn' },
          { role: 'zoomOut' },
          { role: 'resetZoom' },
          { role: 'togglefullscreen' },
          separator,
          { role: 'reload' },
          { role: 'toggleDevTools' },
        ],
      },
      {
        label: '&Go',
        submenu: [
          item('Message Box', 'CmdOrCtrl+L', 'focus-composer'),
          item('Next Session', 'Ctrl+Tab', 'next-session'),
          item('Previous Session', 'Ctrl+Shift+Tab', 'previous-session'),
          item('Inbox', 'CmdOrCtrl+I', 'inbox'),
          separator,
          item('Parent Session', `${inTree}+Up`, 'parent-session'),
          item('Previous Sub-agent', `${inTree}+Left`, 'previous-sibling'),
          item('Next Sub-agent', `${inTree}+Right`, 'next-sibling'),
        ],
      },
      ...(isMac ? [{ role: 'windowMenu' } as const] : []),
    ]),
  );
}
