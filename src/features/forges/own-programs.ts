// What the user's own `gh` and `ssh` know about a host.
import os from 'node:os';
import path from 'node:path';
import { type Environment, loginEnvironment, without } from '../../platform/login-environment.ts';
import { isInside, resolvePath } from '../../platform/paths.ts';
import { findProgram } from '../../platform/shell-programs.ts';
import { Problem } from '../../protocol/problem.ts';
import { runUserProgram } from '../../workspace/shell/user-program.ts';

/** Runs a program from the login's PATH, but never from one of the `writable` folders, where an agent works. */
async function ask(name: string, args: string[], login: Environment, writable: string[]) {
  // A project that is the home folder holds all that the user has installed there.
  const closed = writable.filter((folder) => !isInside(folder, os.homedir()));
  const isClosed = (file: string) => closed.some((root) => isInside(root, resolvePath('/', file)));
  const PATH = (login.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !isClosed(folder) && !isClosed(path.join(folder, name)))
    .join(path.delimiter);
  const command = findProgram(name, PATH);
  return command
    ? runUserProgram({
        command,
        args,
        seconds: 20,
        input: '',
        signal: new AbortController().signal,
        cwd: os.homedir(),
        env: { ...login, PATH },
      })
    : undefined;
}

/** The token that `gh` has for exactly this host. */
export async function ghLogin(host: string, writable: string[]): Promise<{ installed: boolean; token?: string }> {
  const login = await loginEnvironment();
  // gh answers with a variable's token for any host that it is asked about, and a remote can name any host.
  const isNamed = host === 'github.com' || host === login.GH_HOST?.toLowerCase();
  const env = without(login, (name) => !isNamed && /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/i.test(name));
  const exit = await ask('gh', ['auth', 'token', '--hostname', host], { ...env, GH_NO_UPDATE_NOTIFIER: '1' }, writable);
  if (!exit) return { installed: false };
  if (exit.end === 'timed out') {
    throw new Problem('forge.signed-out', 'gh did not answer. If your keyring is locked, unlock it and try again.');
  }
  return { installed: true, token: exit.end === 0 ? /^[!-~]+$/.exec(exit.stdout.trim())?.[0] : undefined };
}

/** The host behind an alias in the user's ssh configuration. Nothing is connected to. */
export async function sshHostname(alias: string, writable: string[]): Promise<string | undefined> {
  const exit = await ask('ssh', ['-G', '--', alias], await loginEnvironment(), writable);
  return /^hostname (\w[\w.-]*)\r?$/m.exec(exit?.stdout ?? '')?.[1]?.toLowerCase();
}
