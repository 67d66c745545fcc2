import { rootOf } from '../../agent/session/lineage.ts';
import type { sessionListCommands } from '../../protocol/commands/session-list.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Handlers } from '../caller.ts';
import { inWorker } from '../in-worker.ts';
import { deleteSession, resumeDeletions } from '../storage/delete-session.ts';
import { cancelTitle, makeTitle } from './titles.ts';

export const sessionListHandlers: Handlers<typeof sessionListCommands> = {
  'sessions.list'({ limit, before, archived }, caller) {
    const { ledger, project, attended } = caller;
    // Every window asks for this as it opens.
    if (attended) void resumeDeletions(caller);
    return ledger.sessions(project.root, limit, before, archived).flatMap(({ id }) => ledger.tree(id));
  },

  'session.family': ({ sessionId }, { ledger, project }) => ledger.tree(rootOf(project.session(sessionId)).log.id),

  'session.rename': ({ sessionId, title }, { project }) =>
    project.session(sessionId).log.append({ type: 'session.titled', title: title.replace(/\s+/g, ' ').trim() }),

  'session.makeTitle'({ sessionId }, { project, subscriptions }) {
    subscriptions.set(`title:${sessionId}`, { detach: () => cancelTitle(sessionId) });
    return makeTitle(project, project.session(sessionId));
  },

  async 'session.archive'({ sessionId, archived }, { ledger, project }) {
    const { log } = project.session(sessionId);
    if (log.state.parent || log.state.taskId) {
      throw new Problem(
        'session.kept',
        `This belongs to ${log.state.parent ? 'the session that started it' : 'a task'}.`,
      );
    }
    if (archived && ledger.tree(sessionId).some(({ status }) => status === 'running' || status === 'waiting')) {
      throw new Problem('session.kept', 'This session is running. Stop it first.');
    }
    if (archived !== Boolean(log.state.archived)) log.append({ type: 'session.archived', archived });
    if (!archived) return;
    const commands = ledger.tree(sessionId).flatMap(({ id }) => project.terminals.commandsOf(id));
    await Promise.all(commands.map((command) => command.stop()));
  },

  'session.delete': ({ sessionId }, caller) => deleteSession(caller, sessionId),

  'storage.measure': (_, { home }) => inWorker('measure', home),
};
