// Whether the session that is yet to be created gets a worktree.
import { create } from 'zustand';
import type { SessionConfig } from '../../src/protocol/events/events.ts';
import type { SessionSummary } from '../../src/protocol/views/session-state.ts';
import { call } from '../state/bridge.ts';

export const usePlace = create<{ place: 'project' | 'worktree' }>(() => ({ place: 'project' }));

/** `title` names the branch. The choice of a worktree is reset once the session is created. */
export async function createInChosenPlace(config: SessionConfig, title: string): Promise<SessionSummary> {
  if (usePlace.getState().place === 'project') return call('session.create', { config });
  const session = await call('worktree.start', { config, title });
  usePlace.setState({ place: 'project' });
  return session;
}
