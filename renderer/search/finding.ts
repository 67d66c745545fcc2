// The state of the bar that finds text in the open session.
import { create } from 'zustand';
import type { SessionPlace } from '../../src/protocol/commands/desktop.ts';
import { longestQuery } from '../../src/protocol/search.ts';
import { reveal, useSession } from '../state/session.ts';
import { openSession } from '../state/session-list.ts';
import { showTerminal } from '../state/terminals.ts';

/** A match is identified by its event and its position within that event, which stay valid as the session grows. */
export interface Place {
  seq: number;
  nth: number;
}

interface Finding {
  /** The session in which the bar is open. */
  sessionId?: string;
  query: string;
  place?: Place;
  /** How many times the bar has been asked to take the focus. */
  focusRequests: number;
}

export const useFinding = create<Finding>(() => ({ query: '', focusRequests: 0 }));

export const closeFind = (): void => useFinding.setState({ sessionId: undefined, place: undefined });

/** Text that is selected on one line of the page becomes the query. */
export function selectedQuery(): { query: string } | undefined {
  const query = getSelection()?.toString().trim();
  return query && !query.includes('\n') && query.length <= longestQuery ? { query } : undefined;
}

export function openFind(start: Partial<Finding> | undefined = selectedQuery()): void {
  const sessionId = useSession.getState().id;
  useFinding.setState(({ focusRequests }) => ({ ...start, sessionId, focusRequests: focusRequests + 1 }));
}

/** Find Next and Find Previous open the bar if it is closed. An open bar handles them itself. */
export function resumeFind(): void {
  if (!useFinding.getState().sessionId) openFind();
}

/** Opens a session of this project, with the bar at the match if that has a phrase. */
export async function goTo({ sessionId, terminalId, match }: SessionPlace): Promise<void> {
  const revealing = match && reveal(sessionId, match.seq);
  openSession(sessionId);
  if (terminalId) showTerminal(terminalId);
  await revealing;
  if (match?.phrase && useSession.getState().id === sessionId)
    openFind({ query: match.phrase, place: { seq: match.seq, nth: 0 } });
}
