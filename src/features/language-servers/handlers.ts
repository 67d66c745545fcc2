import { prompt } from '../../platform/prompt-files.ts';
import type { languageServerCommands } from '../../protocol/commands/language-servers.ts';
import { Problem } from '../../protocol/problem.ts';
import { errorLines, newErrors } from '../../protocol/text/error-words.ts';
import type { Handlers } from '../caller.ts';
import { sessionHandlers } from '../sessions/handlers.ts';

const mostSent = 30;

export const languageServerHandlers: Handlers<typeof languageServerCommands> = {
  'languageServers.list': ({ sessionId }, { project }) => project.workdirOf(sessionId).languageServers.states(),

  'languageServers.restart': ({ sessionId }, { project }) => project.workdirOf(sessionId).languageServers.stop(),

  async 'errors.tell'({ sessionId, from }, caller) {
    const [turn] = await caller.project.session(sessionId).auditor.read({ from, through: from });
    const { count = 0, errors = [] } = turn?.codeErrors ?? {};
    if (count === 0) throw new Problem('errors.gone', 'None of that turn’s new errors is left.');
    const lines = errorLines(errors, mostSent, count);
    const text = prompt('code-errors', 'from-user', { count: newErrors(count), lines });
    await sessionHandlers['session.send']({ sessionId, text, delivery: 'interject', untyped: true }, caller);
  },
};
