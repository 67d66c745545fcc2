import fs from 'node:fs/promises';
import path from 'node:path';
import { app, BrowserWindow, dialog, Menu, type MenuItemConstructorOptions, shell } from 'electron';
import { sightlineHome } from '../platform/app-paths.ts';
import { type DesktopAction, keysOf, type MenuEntry, menus, type PageAction, roles } from '../protocol/menus.ts';
import { describeProblem } from '../protocol/problem.ts';
import type { Windows } from './windows.ts';

const isMac = process.platform === 'darwin';

const editing: MenuItemConstructorOptions[][] = [
  [{ role: 'undo' }, { role: 'redo' }],
  [{ role: 'cut' }, { role: 'copy' }, { role: 'paste' }, { role: 'selectAll' }],
];

async function openLogs(): Promise<void> {
  const folder = path.join(sightlineHome(), 'logs');
  await fs.mkdir(folder, { recursive: true });
  const failure = await shell.openPath(folder);
  if (failure) throw new Error(`${failure}\nThe logs are in ${folder}.`);
}

const desktopActions: Record<DesktopAction, (windows: Windows) => Promise<void>> = {
  'open-folder': (windows) => windows.askForFolder(),
  'recent-projects': async (windows) => windows.open(),
  'open-logs': openLogs,
};

const isIn = <Table extends object>(table: Table, id: PropertyKey): id is keyof Table => Object.hasOwn(table, id);

function itemFor(entry: MenuEntry, windows: Windows): MenuItemConstructorOptions {
  const { id, label, keysInPage } = entry;
  const item = { id, label, accelerator: keysInPage ? undefined : keysOf(entry, isMac) };
  // macOS has Quit and About in the app's own menu.
  if (isIn(roles, id)) return { ...item, role: roles[id], visible: !isMac || (id !== 'quit' && id !== 'about') };
  if (isIn(desktopActions, id)) {
    const report = (error: unknown) =>
      dialog.showErrorBox('The folder cannot be opened', describeProblem(error).message);
    return { ...item, click: () => desktopActions[id](windows).catch(report) };
  }
  const action: PageAction = id;
  return {
    ...item,
    click(_item, browser) {
      if (browser instanceof BrowserWindow) windows.ofPage(browser.webContents)?.push({ channel: 'menu', action });
    },
  };
}

/** An item has only one accelerator, so an entry's unlisted keys get a hidden item of their own. */
function itemsFor(entry: MenuEntry, windows: Windows): MenuItemConstructorOptions[] {
  const item = itemFor(entry, windows);
  if (!entry.unlisted) return [item];
  return [item, { ...item, id: undefined, visible: false, accelerator: keysOf(entry.unlisted, isMac) }];
}

export function installMenu(windows: Windows): void {
  const template = Object.entries(menus).map(([name, groups]): MenuItemConstructorOptions => {
    const items = groups.map((group) => group.flatMap((entry) => itemsFor(entry, windows)));
    const submenu = [...(name === 'Edit' ? editing : []), ...items]
      .flatMap((group) => [{ type: 'separator' } as const, ...group])
      .slice(1);
    return { label: `&${name}`, submenu, ...(name === 'Help' && { role: 'help' }) };
  });
  app.setAboutPanelOptions({
    applicationName: app.name,
    applicationVersion: app.getVersion(),
    copyright: 'MIT licence. Sightline sends no telemetry.',
  });
  Menu.setApplicationMenu(
    Menu.buildFromTemplate(
      isMac ? [{ role: 'appMenu' }, ...template.toSpliced(-1, 0, { role: 'windowMenu' })] : template,
    ),
  );
}
