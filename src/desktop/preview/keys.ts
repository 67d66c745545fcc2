// Key presses, as the DevTools protocol takes them.
import { type DevTools, PageError } from './devtools.ts';

export interface Key {
  key: string;
  code: string;
  keyCode: number;
  modifiers: number;
}

const [alt, ctrl, meta, shift] = [1, 2, 4, 8];
const isMac = process.platform === 'darwin';
const modifierNames: Record<string, number> = { alt, option: alt, ctrl, control: ctrl, meta, cmd: meta, shift };

const keyCodes: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};

/** On macOS the system turns these keys into editing commands, and it never sees a page that is off screen. */
const macCommands: Record<string, string> = {
  [`${meta} a`]: 'selectAll',
  [`${meta} z`]: 'undo',
  [`${meta | shift} z`]: 'redo',
  [`${meta} arrowleft`]: 'moveToBeginningOfLine',
  [`${meta} arrowright`]: 'moveToEndOfLine',
};

/** Reads a chord such as `Enter` or `Shift+Tab`. The keys of the clipboard are refused, since that is the user's. */
export function parseChord(chord: string): Key {
  const held = chord.split(/\+(?=.)/);
  const last = held.pop() ?? '';
  const bits = held.map((name) => modifierNames[name.toLowerCase()]);
  const named = Object.keys(keyCodes).find((name) => name.toLowerCase() === last.toLowerCase());
  if (bits.includes(undefined) || (!named && [...last].length !== 1))
    throw new PageError('failed', `the keys are single characters and ${Object.keys(keyCodes).join(', ')}`);
  const modifiers = bits.reduce((all: number, bit = 0) => all | bit, 0);
  if ((modifiers & (ctrl | meta) && /^[cxv]$/i.test(last)) || (modifiers === shift && named === 'Delete'))
    throw new PageError('failed', "the clipboard is the user's, so its keys are not pressed");
  if (named) return { key: named === 'Space' ? ' ' : named, code: named, keyCode: keyCodes[named] ?? 0, modifiers };
  const upper = last.toUpperCase();
  const kind = /^[a-z]$/i.test(last) ? 'Key' : /^\d$/.test(last) ? 'Digit' : undefined;
  return { key: last, code: kind ? kind + upper : '', keyCode: kind ? upper.charCodeAt(0) : 0, modifiers };
}

export function sendKey(devtools: DevTools, type: 'keyDown' | 'keyUp', { key, code, keyCode, modifiers }: Key) {
  // Windows reports AltGr, which types characters, as Ctrl and Alt together.
  const types = !(modifiers & meta) && (modifiers & (ctrl | alt)) !== ctrl;
  const text = key === 'Enter' ? '\r' : [...key].length === 1 ? key : undefined;
  const command = isMac && macCommands[`${modifiers} ${key.toLowerCase()}`];
  return devtools.send('Input.dispatchKeyEvent', {
    type,
    key,
    code,
    modifiers,
    windowsVirtualKeyCode: keyCode,
    ...(type === 'keyDown' && { text: types ? text : undefined, commands: command ? [command] : [] }),
  });
}

export async function pressKey(devtools: DevTools, key: Key): Promise<void> {
  await sendKey(devtools, 'keyDown', key);
  await sendKey(devtools, 'keyUp', key);
}
