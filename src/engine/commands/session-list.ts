import type { sessionListCommands } from '../../protocol/commands/session-list.ts';
import { deleteSession } from '../delete-session.ts';
import type { Handlers } from './caller.ts';

export const sessionListHandlers: Handlers<typeof sessionListCommands> = {
  'sessions.list': ({ limit, before }, { ledger, project }) =>
    ledger.sessions(project.root, limit, before).flatMap(({ id }) => ledger.tree(id)),

  'session.rename': ({ sessionId, title }, { project }) =>
    project.session(sessionId).log.append({ type: 'session.titled', title: title.trim() }),

  'session.delete': ({ sessionId }, { project }) => deleteSession(project, sessionId),
};
