// What waits for the user, across all the project's sessions.
import { create } from 'zustand';
import type { WaitingApproval } from '../../src/protocol/commands/permissions.ts';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSessionList } from '../state/session-list.ts';

export const useInbox = create<{ waiting: WaitingApproval[]; open: boolean }>(() => ({ waiting: [], open: false }));

export const showInbox = (open: boolean): void => useInbox.setState({ open });

let waitingIds = '';

async function loadWaiting(ids: string): Promise<void> {
  waitingIds = ids;
  const waiting = ids ? await call('approvals.list', {}) : [];
  if (ids === waitingIds) useInbox.setState({ waiting });
}

useSessionList.subscribe(({ sessions }) => {
  const ids = sessions.flatMap(({ approvals }) => approvals).join();
  if (ids !== waitingIds) attempt(loadWaiting(ids));
});
