import './shortcuts.css';
import { type Keyed, keysOf } from '../../src/protocol/menus.ts';

const isMac = navigator.platform.startsWith('Mac');

const names: Record<string, string> = {
  Up: '↑',
  Down: '↓',
  Left: '←',
  Right: '→',
  ...(isMac ? { CmdOrCtrl: '⌘', Cmd: '⌘', Ctrl: '⌃', Alt: '⌥', Shift: '⇧' } : { CmdOrCtrl: 'Ctrl' }),
};

/** A command's keys as this platform writes them, if it has any. */
export function KeysLabel({ of }: { of: Keyed }) {
  const keys = keysOf(of, isMac)?.split('+');
  return (
    keys && (
      <span className="keys">
        {keys.map((key) => (
          <kbd key={key}>{names[key] ?? key}</kbd>
        ))}
      </span>
    )
  );
}
