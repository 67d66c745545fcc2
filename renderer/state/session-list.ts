// The project's sessions, newest first, a page at a time.
import { create } from 'zustand';
import type { SessionSummary } from '../../src/protocol/session-state.ts';
import { attempt } from './alert.ts';
import { call, onPush } from './bridge.ts';
import { showSession, useSession } from './session.ts';
import { remember, useView } from './view.ts';

const pageSize = 40;

export const useSessionList = create<{ sessions: SessionSummary[]; more: boolean }>(() => ({
  sessions: [],
  more: false,
}));

function merge(arrived: SessionSummary[]): void {
  const kept = useSessionList.getState().sessions.filter(({ id }) => !arrived.some((session) => session.id === id));
  useSessionList.setState({ sessions: [...arrived, ...kept].sort((a, b) => b.updatedAt - a.updatedAt) });
}

/** With no `before`, refreshes the newest page: `sightline run` may have added to it. */
export async function loadSessions(before?: number): Promise<void> {
  const page = await call('sessions.list', { limit: pageSize, before });
  merge(page);
  if (before || useSessionList.getState().sessions.length <= pageSize) {
    useSessionList.setState({ more: page.length === pageSize });
  }
}

export function openSession(id: string | undefined): void {
  const { unseen = [] } = useView.getState();
  if (id && unseen.includes(id)) remember('unseen', unseen.toSpliced(unseen.indexOf(id), 1));
  attempt(showSession(id));
}

export function openNeighbour(offset: 1 | -1): void {
  const { sessions } = useSessionList.getState();
  const index = sessions.findIndex(({ id }) => id === useSession.getState().id);
  const neighbour = sessions.at(index < 0 ? 0 : (index + offset) % sessions.length);
  if (neighbour) openSession(neighbour.id);
}

const isBusy = ({ status }: SessionSummary): boolean => status === 'running' || status === 'waiting';

onPush('session', ({ session }) => {
  const before = useSessionList.getState().sessions.find(({ id }) => id === session.id);
  if (before && isBusy(before) && !isBusy(session) && session.id !== useSession.getState().id) {
    remember('unseen', [...new Set(useView.getState().unseen).add(session.id)]);
  }
  merge([session]);
});
