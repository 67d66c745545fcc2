// Which terminals have a tab, and whether their pane is open.
import { awaitsUser, type TerminalInfo } from '../../src/protocol/terminals.ts';
import type { SessionState } from '../../src/protocol/views/session-state.ts';

export interface TabState {
  terminals: TerminalInfo[];
  /** The agent's commands that have earned a tab. They keep it until they end. */
  surfaced: string[];
  selected?: string;
  /** The user chose the selected tab, so no other takes its place, and it stays when its command ends. */
  picked: boolean;
  /** The pointer or the keyboard is in the pane, which holds the selected tab in the same way. */
  attended: boolean;
}

/** What the user has decided about the pane. */
export interface PaneChoices {
  terminalOpen?: boolean;
  terminalsPutAway?: string[];
}

export const isLive = ({ state }: TerminalInfo): boolean => state !== 'exited';

/** A command that only waits for the model's answer, or that a later call is watching, is still the agent's business. */
export function earnsTab(terminal: TerminalInfo, { turn, leftRunning, openCalls }: SessionState): boolean {
  const { id, waitsFor } = terminal;
  if (!isLive(terminal)) return false;
  if (awaitsUser(terminal, turn !== undefined)) return true;
  if (!leftRunning.some(({ terminalId }) => terminalId === id)) return false;
  return turn === undefined || !(waitsFor || openCalls.some(({ args }) => args.id === id));
}

/** The tabs are the user's own shells and one session's commands, oldest first. */
export function paneOf(state: TabState, sessionId: string | undefined, choices: PaneChoices) {
  const { terminals, surfaced, selected, picked, attended } = state;
  const hasTab = (terminal: TerminalInfo) => {
    const held = terminal.id === selected && (picked || attended);
    if (!terminal.sessionId) return isLive(terminal) || (held && terminal.exitCode !== 0);
    return terminal.sessionId === sessionId && (held || (isLive(terminal) && surfaced.includes(terminal.id)));
  };
  const tabs = terminals.filter(hasTab).toSorted((a, b) => a.startedAt - b.startedAt);
  const opensPane = ({ id }: TerminalInfo) => surfaced.includes(id) && !choices.terminalsPutAway?.includes(id);
  return {
    tabs,
    current: tabs.find(({ id }) => id === selected) ?? tabs.at(-1),
    open: tabs.length > 0 && (Boolean(choices.terminalOpen) || attended || tabs.some(opensPane)),
  };
}
