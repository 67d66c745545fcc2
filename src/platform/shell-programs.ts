import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

interface Program {
  file: string;
  args: string[];
}

const windows = process.platform === 'win32';

export const findProgram = (name: string, searchPath = process.env.PATH ?? ''): string | undefined =>
  searchPath
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));

/** Quotes any text as one word for a POSIX shell. */
export const shellQuoted = (word: string): string => `'${word.replaceAll("'", () => `'\\''`)}'`;

/** Bash where there is one, whatever the user's own shell is: models write it, and the policy parses it. */
export function commandShell(): string {
  if (!windows) return fs.existsSync('/bin/bash') ? '/bin/bash' : (findProgram('bash') ?? '/bin/sh');
  const gitBash = path.join(process.env.ProgramFiles ?? 'C:\\Program Files', 'Git', 'bin', 'bash.exe');
  return fs.existsSync(gitBash) ? gitBash : 'powershell.exe';
}

export const userShell = (): string =>
  windows ? 'powershell.exe' : process.env.SHELL || os.userInfo().shell || '/bin/sh';

export const userShellProgram = (): Program => ({ file: userShell(), args: windows ? [] : ['-l'] });

/**
 * A terminal hangs up on its background jobs when its first process exits. So this script runs the
 * command, prints the exit mark, which shows where the output ends, and then stays until it is killed.
 */
const wrapper = `trap : INT QUIT TERM
"$0" -c "$1"; code=$?
printf '%s%03d' "$2" $code >/dev/tty || exit $code
while :; do kill -STOP $$; done`;

export function commandProgram(command: string, exitMark: string): Program {
  const shell = commandShell();
  if (!windows) return { file: '/bin/sh', args: ['-c', wrapper, shell, command, exitMark] };
  // Under Git Bash, `nul` would become a file that Windows cannot delete.
  if (shell.endsWith('bash.exe'))
    return { file: shell, args: ['-c', command.replace(/> *nul(?![\w.-])/gi, '>/dev/null')] };
  const script = `[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new()\n${command}`;
  const encoded = Buffer.from(script, 'utf16le').toString('base64');
  return { file: shell, args: ['-NoLogo', '-NoProfile', '-EncodedCommand', encoded] };
}

/** Whether one of the user's processes has this id. The id may since have gone to another program. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
