// What waits for the user, across all the project's sessions and in the other open projects.
import { create } from 'zustand';
import type { ProjectOverview } from '../../src/protocol/commands/overview.ts';
import type { WaitingApproval } from '../../src/protocol/commands/permissions.ts';
import { isNarrow } from '../narrow/screen.ts';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { useSessionList } from '../state/session-list.ts';
import { unsentIn, type Waiting } from '../state/unsent-text.ts';
import { useView } from '../state/view.ts';
import { useViewing } from '../viewer/viewing.ts';

export const useInbox = create<{ waiting: WaitingApproval[]; open: boolean }>(() => ({ waiting: [], open: false }));

export const showInbox = (open: boolean): void => useInbox.setState({ open });

// A file opens beside the session, which the Inbox would cover. On a narrow screen its sheet lies on top.
useViewing.subscribe(({ visits }) => visits.length > 0 && !isNarrow() && showInbox(false));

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

/** An approval of another project that has left the list. This window has no composer for what was typed into it. */
export interface Ended {
  waiting: Waiting;
  label: string;
}

export const useOtherProjects = create<{ projects: ProjectOverview[]; ended: Ended[] }>(() => ({
  projects: [],
  ended: [],
}));

const approvalsIn = (projects: ProjectOverview[]): Ended[] =>
  projects.flatMap(({ label, waiting }) =>
    waiting.map(({ approval }) => ({ label, waiting: { sessionId: approval.sessionId, id: approval.approvalId } })),
  );

let readings = 0;

async function loadOtherProjects(): Promise<void> {
  const reading = ++readings;
  const projects = await call('overview.read', {});
  if (reading !== readings) return;
  const before = useOtherProjects.getState();
  const stillWaiting = approvalsIn(projects).map(({ waiting }) => waiting.id);
  const ended = [...before.ended, ...approvalsIn(before.projects)].filter(
    ({ waiting }) => !stillWaiting.includes(waiting.id) && unsentIn(useView.getState(), waiting),
  );
  useOtherProjects.setState({ projects, ended });
}

/** Returns the function that stops following them. */
export function followOtherProjects(): () => void {
  attempt(loadOtherProjects());
  return onPush('overview', () => attempt(loadOtherProjects()));
}

export function visitProject({ root }: ProjectOverview, place: { sessionId?: string; terminalId?: string } = {}): void {
  showInbox(false);
  attempt(call('overview.visit', { project: root, ...place }));
}
