import type { auditCommands } from '../../protocol/commands/audit.ts';
import type { Handlers } from '../caller.ts';

export const auditHandlers: Handlers<typeof auditCommands> = {
  'audit.read': () => [],
  'warning.dismiss': ({ sessionId, ...dismissal }, { project }) =>
    project.session(sessionId).log.append({ type: 'warning.dismissed', ...dismissal }),
  'warning.tell': () => {},
  'check.runAgain': () => {},
  'check.stop': () => {},
  'audit.log': () => [],
};
