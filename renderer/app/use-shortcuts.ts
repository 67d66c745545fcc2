import { useEffect } from 'react';
import { flushSync } from 'react-dom';
import type { PageAction } from '../../src/protocol/menus.ts';
import { closeBeside, useBeside } from '../beside/beside.ts';
import { composerId, focusComposer } from '../composer/focus.ts';
import { chordOf } from '../controls/keys.ts';
import { searchInFiles } from '../files/searching.ts';
import { exportSession } from '../import-export/export-menu.tsx';
import { openImport } from '../import-export/importing.ts';
import { showInbox } from '../inbox/state.ts';
import { showMemory } from '../memory/show-memory.tsx';
import { isNarrow } from '../narrow/screen.ts';
import { leaveOtherAgents, showOtherAgents } from '../other-agents/auditing.ts';
import { openFind, resumeFind } from '../search/finding.ts';
import { togglePalette } from '../search/palette-host.tsx';
import { toggleShortcuts } from '../shortcuts/shortcut-sheet.tsx';
import { archiveCurrentSession, deleteCurrentSession, renameCurrentSession } from '../sidebar/manage-session.tsx';
import { newSession } from '../sidebar/sidebar.tsx';
import { attempt } from '../state/alert.ts';
import { onPush } from '../state/bridge.ts';
import { interrupt } from '../state/session-actions.ts';
import { openNeighbour, openParent, openSibling } from '../state/session-list.ts';
import { openShell, toggleTerminal } from '../state/terminals.ts';
import { remember, useView } from '../state/view.ts';
import { showPage } from '../tasks/state.ts';
import { setSidebarOpen, setSidePanelOpen, showPanel, useSidebarOpen, useSidePanelOpen } from './outer-panes.ts';

/** Leaving what stands beside the session can take several presses of Esc. One too many must not stop the turn. */
const strayEscapeMs = 1000;
let leftBesideAt = 0;

/**
 * Esc interrupts the turn, unless something else has handled the key or a terminal has the focus. In a text box other
 * than the composer, it only moves the focus to the composer. Anywhere else but in the composer, it first
 * closes what stands beside the session.
 */
function interruptOnEscape(event: KeyboardEvent): void {
  if (chordOf(event) !== 'Escape' || event.defaultPrevented || event.repeat) return;
  const target = event.target instanceof Element ? event.target : undefined;
  if (target?.closest('.xterm')) return;
  const inComposer = target?.id === composerId;
  const leavesBeside = useBeside.getState().kind && !inComposer;
  if (leavesBeside) leftBesideAt = Date.now();
  if (target?.matches('input.field, textarea') && !inComposer) focusComposer();
  else if (leavesBeside) closeBeside();
  else if (Math.abs(Date.now() - leftBesideAt) > strayEscapeMs) interrupt();
}

function goToPanel(id: string): void {
  flushSync(() => {
    leaveOtherAgents();
    showPanel(id);
  });
  document.querySelector<HTMLElement>('.side-panel-tabs [aria-selected="true"]')?.focus();
}

/** The actions left out are handled elsewhere: by the app, by the transcript and by `goToPanel`. */
type OwnAction = Exclude<
  PageAction,
  'settings' | 'open-remote' | `reopen-${string}` | 'pin-selection' | `panel-${string}`
>;

/** Carries out the native menu's actions on a project, and Esc. */
export function useShortcuts(): void {
  const sidebarOpen = useSidebarOpen();
  const sidePanelOpen = useSidePanelOpen();
  useEffect(() => {
    const actions: Partial<Record<PageAction, () => void>> = {
      palette: () => attempt(togglePalette()),
      'quick-open': () => attempt(togglePalette('files')),
      'search-files': searchInFiles,
      find: () => openFind(),
      'find-next': resumeFind,
      'find-previous': resumeFind,
      shortcuts: toggleShortcuts,
      stop: interrupt,
      rename: renameCurrentSession,
      archive: archiveCurrentSession,
      delete: deleteCurrentSession,
      'export-markdown': () => exportSession('markdown'),
      'export-jsonl': () => exportSession('jsonl'),
      tasks: () => showPage({ name: 'task' }),
      'new-task': () => showPage({ name: 'form' }),

      'new-session': newSession,
      'next-session': () => openNeighbour(1),
      'previous-session': () => openNeighbour(-1),
      'parent-session': openParent,
      'next-sibling': () => openSibling(1),
      'previous-sibling': () => openSibling(-1),
      import: openImport,
      'other-agents': showOtherAgents,
      inbox: () => showInbox(true),
      memory: () => attempt(showMemory()),
      'focus-composer': () => {
        leaveOtherAgents();
        focusComposer();
      },
      'toggle-sidebar': () => setSidebarOpen(isNarrow() ? useView.getState().sidebarHidden !== false : !sidebarOpen),
      'toggle-side-panel': () => setSidePanelOpen(!sidePanelOpen),
      'toggle-terminal': () => attempt(toggleTerminal()),
      'new-shell': () => attempt(openShell()),
      'detail-narration': () => remember('detail', 'narration'),
      'detail-actions': () => remember('detail', 'actions'),
      'detail-everything': () => remember('detail', 'everything'),
    } satisfies Record<OwnAction, () => void>;
    return onPush('menu', ({ action }) =>
      action.startsWith('panel-') ? goToPanel(action.slice('panel-'.length)) : actions[action]?.(),
    );
  }, [sidebarOpen, sidePanelOpen]);

  useEffect(() => {
    window.addEventListener('keydown', interruptOnEscape);
    return () => window.removeEventListener('keydown', interruptOnEscape);
  }, []);
}
