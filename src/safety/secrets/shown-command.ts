// A command from a settings file, as one line for the user to read.
import { shellQuoted } from '../../platform/shell-programs.ts';
import { secretValues } from './secret-values.ts';

const shownWord = (word: string) => (/^[\w@%+=:,./~${}-]+$/.test(word) ? word : shellQuoted(word));

/** Only a bare token is hidden, so that no code can escape the user's eye by looking like a secret. */
export const shownPairs = (pairs: Record<string, string>, sign: string): string[] =>
  Object.entries(pairs).map(([name, value]) => {
    const token = /^(?:Bearer )?([\w+=-][\w+=.-]*)$/.exec(value)?.[1];
    return name + sign + (token && secretValues(`${name}=${token}`).length > 0 ? '…' : shownWord(value));
  });

/** Without `args`, `command` is a line for a shell, and is shown as it is. */
export function shownCommand(run: { command: string; args?: string[]; env?: Record<string, string> }): string {
  const { command, args, env = {} } = run;
  return [...shownPairs(env, '='), ...(args ? [command, ...args].map(shownWord) : [command])].join(' ');
}
