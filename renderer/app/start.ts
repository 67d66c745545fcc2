// Loads what the first frame needs, and keeps it fresh.

import { describeProblem, type ProblemData } from '../../src/protocol/problem.ts';
import { loadPages } from '../preview/pages.ts';
import { describeWhenConnected } from '../remote/connect.tsx';
import { attempt, showAlert } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { onGap } from '../state/link.ts';
import { loadProject } from '../state/project.ts';
import { onSessionChange } from '../state/session.ts';
import { loadSessions, openSession } from '../state/session-list.ts';
import { loadProviders, loadSettings } from '../state/settings.ts';
import { loadTerminals } from '../state/terminals.ts';
import { loadView, useView } from '../state/view.ts';
import { loadTasks } from '../tasks/state.ts';

export interface Opened {
  hasProject: boolean;
  problem?: ProblemData;
}

/** Settings, the branch and the sessions can all change outside the app, so they are read again on coming back to it. */
function keepFresh(load: () => Promise<unknown>): Promise<unknown> {
  window.addEventListener('focus', () => attempt(load()));
  onPush('stale', () => attempt(load()));
  onGap(() => attempt(load()));
  return load();
}

async function startProject(resume: string | undefined): Promise<void> {
  await Promise.all([loadView(), keepFresh(loadProject), keepFresh(() => loadSessions())]);
  attempt(loadTerminals());
  onGap(() => attempt(loadTerminals()));
  attempt(keepFresh(loadTasks));
  loadPages();
  onSessionChange((sessionId) => attempt(call('window.showing', { sessionId })));
  openSession(resume ?? useView.getState().session);
}

export async function start(): Promise<Opened> {
  try {
    const { root, resume, problem } = await describeWhenConnected();
    await Promise.all([keepFresh(loadSettings), root && startProject(resume)]);
    attempt(keepFresh(loadProviders));
    if (root && problem) showAlert(problem);
    return { hasProject: root !== undefined, problem };
  } catch (error) {
    return { hasProject: false, problem: describeProblem(error) };
  }
}
