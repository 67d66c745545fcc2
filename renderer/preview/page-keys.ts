// Which keys go to a previewed page that has the focus, and which stay Sightline's.
import type { KeyboardEvent, MouseEvent } from 'react';
import type { PageInput } from '../../src/protocol/commands/preview-pane.ts';
import { chordOf, isMac } from '../controls/keys.ts';

export const modifiersOf = ({ altKey, ctrlKey, metaKey, shiftKey }: KeyboardEvent | MouseEvent): number =>
  Number(altKey) | (Number(ctrlKey) << 1) | (Number(metaKey) << 2) | (Number(shiftKey) << 3);

const editing = /^Mod\+(Shift\+)?([ayz]|Arrow\w+|Home|End|Backspace|Delete|Enter)$/;
const clipboard: Record<string, 'copy' | 'cut' | 'paste'> = { 'Mod+c': 'copy', 'Mod+x': 'cut', 'Mod+v': 'paste' };

/** Returns nothing for a shortcut of the app's, and for a key that an input method is to turn into text. */
export function inputForKey(event: KeyboardEvent): PageInput | undefined {
  const chord = chordOf(event);
  const { key, code, keyCode } = event;
  if (!chord || /^(F\d+|Dead)$/.test(key)) return undefined;
  const isDown = event.type === 'keydown';
  const type = clipboard[chord];
  if (type) return isDown ? { type } : undefined;
  const isChord = isMac
    ? /^(Ctrl|Mod)\+/.test(chord)
    : /^(Mod|Alt)\+/.test(chord) && !event.getModifierState('AltGraph');
  if (isChord && !editing.test(chord)) return undefined;
  return { type: isDown ? 'keyDown' : 'keyUp', key, code, keyCode, modifiers: modifiersOf(event) };
}
