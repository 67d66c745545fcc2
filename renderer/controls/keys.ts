import type { KeyboardEvent as ReactKeyboardEvent } from 'react';

export const isMac = navigator.platform.startsWith('Mac');

/** A shortcut as this platform writes it. */
export const shortcut = (key: string): string => (isMac ? `⌘${key}` : `Ctrl ${key}`);

/**
 * The key with its modifiers, such as `Enter`, `Shift+Enter` or `Mod+s`, where Mod is Ctrl or Command.
 * Undefined while an input method is composing, when the keys belong to it.
 */
export function chordOf(event: KeyboardEvent | ReactKeyboardEvent): string | undefined {
  const native = 'nativeEvent' in event ? event.nativeEvent : event;
  if (native.isComposing || native.keyCode === 229) return undefined;
  const { ctrlKey, metaKey, altKey, shiftKey, key } = native;
  return [
    (ctrlKey || metaKey) && 'Mod',
    altKey && 'Alt',
    shiftKey && 'Shift',
    key.length === 1 ? key.toLowerCase() : key,
  ]
    .filter(Boolean)
    .join('+');
}

/** A key handler that runs the action for a chord, in place of what the key would otherwise do. */
export const onChords =
  (actions: Record<string, () => void>) =>
  (event: ReactKeyboardEvent): void => {
    const action = actions[chordOf(event) ?? ''];
    if (!action) return;
    event.preventDefault();
    action();
  };

/** For a dialog's `onEscapeKeyDown`: cancelling a composition must not close it. */
export function keepWhileComposing(event: KeyboardEvent): void {
  if (!chordOf(event)) event.preventDefault();
}
