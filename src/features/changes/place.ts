// Where a command on changes works: in a session, or in the project's folder without one.
import type { Session } from '../../agent/session/session.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Project } from '../projects/project.ts';
import type { Place } from './git-scopes/read.ts';

export function sessionOf(project: Project, sessionId?: string): Session {
  if (sessionId) return project.session(sessionId);
  throw new Problem('changes.no-session', 'This scope needs a session. Open one, or choose "Uncommitted".');
}

export const placeOf = (project: Project, sessionId?: string): Place => ({
  workdir: project.workdirOf(sessionId),
  project: project.root,
  sessionId,
});
