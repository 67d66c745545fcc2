import { useEffect } from 'react';
import type { MenuAction } from '../../src/protocol/bridge.ts';
import { focusComposer } from '../composer/focus.ts';
import { chordOf } from '../controls/keys.ts';
import { openImport } from '../exchange/importing.ts';
import { newSession } from '../sidebar/sidebar.tsx';
import { attempt } from '../state/alert.ts';
import { onPush } from '../state/bridge.ts';
import { showInbox } from '../state/inbox.ts';
import { interrupt } from '../state/session-actions.ts';
import { openNeighbour, openParent, openSibling } from '../state/session-list.ts';
import { openShell, toggleTerminal } from '../state/terminals.ts';
import { remember, useView } from '../state/view.ts';

/** Whatever closes on Esc marks the key as handled, and in a terminal it belongs to the program. */
function interruptOnEscape(event: KeyboardEvent): void {
  if (chordOf(event) !== 'Escape' || event.defaultPrevented || event.repeat) return;
  if (!(event.target instanceof Element && event.target.closest('.xterm'))) interrupt();
}

/** Carries out the native menu's actions on a project, and Esc. */
export function useShortcuts(sidePanelOpen: boolean): void {
  useEffect(() => {
    const actions: Partial<Record<MenuAction, () => void>> = {
      'new-session': newSession,
      'next-session': () => openNeighbour(1),
      'previous-session': () => openNeighbour(-1),
      'parent-session': openParent,
      'next-sibling': () => openSibling(1),
      'previous-sibling': () => openSibling(-1),
      import: openImport,
      inbox: () => showInbox(true),
      'focus-composer': focusComposer,
      'toggle-sidebar': () => remember('sidebarHidden', !useView.getState().sidebarHidden),
      'toggle-side-panel': () => remember('sidePanelOpen', !sidePanelOpen),
      'toggle-terminal': () => attempt(toggleTerminal()),
      'new-shell': () => attempt(openShell()),
      'detail-narration': () => remember('detail', 'narration'),
      'detail-actions': () => remember('detail', 'actions'),
      'detail-everything': () => remember('detail', 'everything'),
    };
    return onPush('menu', ({ action }) => actions[action]?.());
  }, [sidePanelOpen]);

  useEffect(() => {
    window.addEventListener('keydown', interruptOnEscape);
    return () => window.removeEventListener('keydown', interruptOnEscape);
  }, []);
}
