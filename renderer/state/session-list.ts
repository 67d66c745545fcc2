// The project's sessions, a page of trees at a time.
import { create } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import type { Usage } from '../../src/protocol/events/models.ts';
import type { SessionSummary } from '../../src/protocol/views/session-state.ts';
import { attempt } from './alert.ts';
import { call, onPush } from './bridge.ts';
import { showSession, useSession } from './session.ts';
import { type Forest, forestOf, isBusy, pathTo, type SessionNode } from './session-tree.ts';
import { useTerminals } from './terminals.ts';
import { remember, useView } from './view.ts';

const pageSize = 40;

export type SessionFilter = 'active' | 'archived';

interface SessionList extends Forest {
  sessions: SessionSummary[];
  /** The trees that are left out of `roots`. */
  archived: SessionNode[];
  /** Where each filter's next page begins, or null at its end. Absent until its first page has come. */
  older: { [filter in SessionFilter]?: number | null };
}

/** Whatever works or waits stays in sight, even below an archived session. */
function arranged(sessions: SessionSummary[]) {
  const { roots, nodes } = forestOf(sessions, useTerminals.getState().terminals);
  const { active = [], archived = [] } = Object.groupBy(
    roots,
    (root): SessionFilter => (root.session.archived && !isBusy(root) ? 'archived' : 'active'),
  );
  return { sessions, nodes, roots: active, archived };
}

export const useSessionList = create<SessionList>(() => ({ ...arranged([]), older: {} }));

/** A push may overtake a page that was read before it. */
export function mergeSessions(arrived: SessionSummary[]): void {
  const byId = new Map(useSessionList.getState().sessions.map((session) => [session.id, session]));
  for (const session of arrived) {
    if (session.updatedAt >= (byId.get(session.id)?.updatedAt ?? 0)) byId.set(session.id, session);
  }
  useSessionList.setState(arranged([...byId.values()]));
}

/** With no `before`, refreshes the newest page: `sightline run` may have added to it. */
export async function loadSessions(filter: SessionFilter = 'active', before?: number): Promise<void> {
  const page = await call('sessions.list', { limit: pageSize, before, archived: filter === 'archived' });
  mergeSessions(page);
  const next = page.filter(({ parentId }) => !parentId)[pageSize - 1]?.updatedAt ?? null;
  const { older } = useSessionList.getState();
  if (before || older[filter] === undefined) useSessionList.setState({ older: { ...older, [filter]: next } });
}

/** The cards and the breadcrumb of an old or archived session need its tree. */
async function loadTreeOf(sessionId: string | undefined): Promise<void> {
  if (!sessionId || pathTo(useSessionList.getState().nodes, sessionId).length > 0) return;
  mergeSessions(await call('session.family', { sessionId }));
}

export function openSession(id: string | undefined): void {
  const { unseen = [] } = useView.getState();
  if (id && unseen.includes(id)) remember('unseen', unseen.toSpliced(unseen.indexOf(id), 1));
  attempt(showSession(id).then(() => loadTreeOf(id)));
}

/** From the root down to the session on show. */
export const openPath = (): SessionNode[] => pathTo(useSessionList.getState().nodes, useSession.getState().id);

export function useOpenPath(): SessionNode[] {
  const id = useSession((session) => session.id);
  return useSessionList(useShallow(({ nodes }) => pathTo(nodes, id)));
}

/** What the session on show and all its sub-agents have used. */
export function useTreeUsage(): Usage {
  const own = useSession((session) => session.state.usage);
  return useOpenPath().at(-1)?.usage ?? own;
}

function openBeside(nodes: SessionNode[], from: SessionNode | undefined, offset: 1 | -1): void {
  const next = nodes.at(from ? (nodes.indexOf(from) + offset) % nodes.length : 0);
  if (next) openSession(next.session.id);
}

export const openNeighbour = (offset: 1 | -1): void =>
  openBeside(useSessionList.getState().roots, openPath()[0], offset);

export function openSibling(offset: 1 | -1): void {
  const path = openPath();
  openBeside(path.at(-2)?.children ?? [], path.at(-1), offset);
}

export function openParent(): void {
  const { parent } = useSession.getState().state;
  if (parent) openSession(parent.sessionId);
}

useTerminals.subscribe(({ terminals }, before) => {
  if (terminals === before.terminals) return;
  useSessionList.setState(({ sessions }) => arranged(sessions));
  // A command can outlast its session's place on the first page.
  const { nodes } = useSessionList.getState();
  for (const { sessionId, waitsFor } of terminals)
    if (waitsFor && sessionId && !nodes.has(sessionId)) attempt(loadTreeOf(sessionId));
});

onPush('session', ({ session }) => {
  const before = useSessionList.getState().nodes.get(session.id)?.session;
  if (
    before &&
    isBusy(before) &&
    !isBusy(session) &&
    !session.parentId &&
    !session.taskId &&
    session.id !== useSession.getState().id
  ) {
    remember('unseen', [...new Set(useView.getState().unseen).add(session.id)]);
  }
  // Its first message has just been sent from this window.
  if (session.title && before?.title === '' && session.id === useSession.getState().id) {
    attempt(call('session.makeTitle', { sessionId: session.id }));
  }
  mergeSessions([session]);
});

onPush('deleted', ({ sessionIds }) => {
  const isGone = (id = '') => sessionIds.includes(id);
  useSessionList.setState(({ sessions }) => arranged(sessions.filter(({ id }) => !isGone(id))));
  if (isGone(useSession.getState().id)) openSession(undefined);
  const { unseen } = useView.getState();
  if (unseen?.some(isGone))
    remember(
      'unseen',
      unseen.filter((id) => !isGone(id)),
    );
});
