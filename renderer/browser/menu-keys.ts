// A browser has no menu of ours, so the page listens for those of the menu's keys that the browser leaves free.
import { keysOf, type MenuEntry, menus, roles } from '../../src/protocol/menus.ts';
import { chordOf, isMac } from '../controls/keys.ts';
import { attempt } from '../state/alert.ts';
import { type CommandName, call } from '../state/bridge.ts';
import { offers } from './bridge.ts';

type Action = MenuEntry['id'];

const desktopOnly: string[] = [...Object.keys(roles), 'open-folder', 'open-remote', 'open-logs'];

const needs: Partial<Record<Action, CommandName>> = {
  'new-task': 'tasks.add',
  import: 'import.run',
  'other-agents': 'audit.log',
  settings: 'settings.write',
  'export-markdown': 'window.exportSession',
  'export-jsonl': 'window.exportSession',
  delete: 'session.delete',
  'toggle-terminal': 'terminal.attach',
  'new-shell': 'terminal.open',
  'panel-preview': 'page.open',
};

/** The other keys open or switch the browser's tabs and windows, or go to its address bar or back in its history. */
const keepTheirKeys: Action[] = [
  'settings',
  'find',
  'find-next',
  'find-previous',
  'stop',
  'toggle-sidebar',
  'toggle-side-panel',
  'toggle-terminal',
  'new-shell',
  'palette',
  'quick-open',
  'search-files',
  'inbox',
  'panel-summary',
  'panel-changes',
  'panel-usage',
  'parent-session',
  'shortcuts',
];

export function menuEntry<Entry extends MenuEntry>(entry: Entry): Entry | undefined {
  const need = needs[entry.id];
  if (desktopOnly.includes(entry.id) || (need && !offers(need))) return undefined;
  return keepTheirKeys.includes(entry.id) ? entry : { ...entry, keys: undefined, macKeys: undefined };
}

/** Writes an accelerator's parts as `chordOf` names them. */
function partsOf(keys: string): string[] {
  const names: Record<string, string> = { CmdOrCtrl: 'Mod', Cmd: 'Mod', Ctrl: isMac ? 'Ctrl' : 'Mod', Up: 'ArrowUp' };
  return keys.split('+').map((key) => names[key] ?? (key.length === 1 ? key.toLowerCase() : key));
}

function onKeyDown(event: KeyboardEvent): void {
  const pressed = chordOf(event)?.split('+');
  if (!pressed || event.defaultPrevented) return;
  // Shift and a Mac's Option change the character that these keys give.
  const unshifted = event.code === 'Backquote' ? '`' : isMac && /^Digit(\d)$/.exec(event.code)?.[1];
  const chord = (unshifted ? pressed.with(-1, unshifted) : pressed).sort().join();
  const entry = Object.values(menus)
    .flat(2)
    .flatMap((each) => menuEntry(each) ?? [])
    .find(
      (each) =>
        !each.keysInPage &&
        partsOf(keysOf(each, isMac) ?? '')
          .sort()
          .join() === chord,
    );
  if (!entry) return;
  event.preventDefault();
  attempt(call('window.runAction', { action: entry.id }));
}

export const listenForMenuKeys = (): void => window.addEventListener('keydown', onKeyDown);
