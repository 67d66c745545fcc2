// What the palette asks of the main process.
import { Menu } from 'electron';
import { type Destination, paletteCommands } from '../protocol/commands/palette.ts';
import { Problem } from '../protocol/problem.ts';
import type { AppWindow } from './app-window.ts';
import type { Windows } from './windows.ts';

const destinations = new WeakMap<AppWindow, Destination>();

export function servePalette(
  windows: Windows,
  window: AppWindow,
  name: keyof typeof paletteCommands,
  input: unknown,
): Destination | undefined {
  if (name === 'window.runAction') {
    const { action } = paletteCommands[name].input.parse(input);
    const item = Menu.getApplicationMenu()?.getMenuItemById(action);
    if (!item) throw new Problem('command.unknown', `There is no menu item ${action}.`);
    item.click(undefined, window.browser, window.browser.webContents);
  } else if (name === 'window.goTo') {
    const { root, destination } = paletteCommands[name].input.parse(input);
    windows.open(root);
    const target = windows.ofProject(root);
    if (target) destinations.set(target, destination);
    target?.push({ channel: 'destination' });
  } else {
    const destination = destinations.get(window);
    destinations.delete(window);
    return destination;
  }
}
