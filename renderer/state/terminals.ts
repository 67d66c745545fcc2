import { create } from 'zustand';
import type { TerminalInfo } from '../../src/protocol/terminals.ts';
import { call, onPush } from './bridge.ts';
import { useSession } from './session.ts';
import { remember, useView } from './view.ts';

interface TerminalsState {
  terminals: TerminalInfo[];
  selected?: string;
  /** The user asked for the selected terminal, so it takes the focus. One that opens by itself never does. */
  wanted: boolean;
}

export const useTerminals = create<TerminalsState>(() => ({ terminals: [], wanted: false }));

export async function loadTerminals(): Promise<void> {
  useTerminals.setState({ terminals: await call('terminals.list', {}) });
}

export function showTerminal(id: string): void {
  useTerminals.setState({ selected: id, wanted: true });
  remember('terminalOpen', true);
}

export async function openShell(): Promise<void> {
  showTerminal((await call('terminal.open', { cols: 100, rows: 12, sessionId: useSession.getState().id })).id);
}

/** The user's own shells, and the commands of one session. */
export const terminalsOf = (terminals: TerminalInfo[], sessionId: string | undefined): TerminalInfo[] =>
  terminals.filter((terminal) => !terminal.sessionId || terminal.sessionId === sessionId);

export async function toggleTerminal(): Promise<void> {
  if (terminalsOf(useTerminals.getState().terminals, useSession.getState().id).length === 0) await openShell();
  else remember('terminalOpen', useView.getState().terminalOpen === false);
}

onPush('terminals', ({ terminals }) => {
  const known = new Set(useTerminals.getState().terminals.map(({ id }) => id));
  const shown = useSession.getState().id;
  const started = terminals.findLast(({ id, sessionId }) => sessionId && sessionId === shown && !known.has(id));
  // Switching tabs while the user types in a terminal would send their keys to another program.
  const typing = document.activeElement?.closest('.xterm');
  useTerminals.setState(started && !typing ? { terminals, selected: started.id, wanted: false } : { terminals });
});
