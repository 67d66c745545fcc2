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
    const { auditor, log } = caller.project.session(sessionId);
    const [turn] = await auditor.read({ from, through: from });
    const { count = 0, errors = [] } = turn?.codeErrors ?? {};
    if (count === 0) throw new Problem('errors.gone', 'None of that turn’s new errors is left.');
    const text = prompt('code-errors', 'from-user', { count: newErrors(count) });
    sessionHandlers['session.send']({ sessionId, text, delivery: 'interject', untyped: true }, caller);
    // The errors quote files. As the user's words, they could mention a file or open one in /tmp to commands.
    const quoted = prompt('code-errors', 'asked', { lines: errorLines(errors, mostSent, count) });
    log.append({ type: 'note.queued', topic: 'asked-to-fix', text: prompt('notes', '', { text: quoted }) });
  },
};
