// Reaches a machine with the user's own `ssh`, and so with their config, agent and jump hosts.
import { spawn } from 'node:child_process';
import { type Ask, serveAskpass } from '../platform/askpass.ts';
import { loginEnvironment, without } from '../platform/login-environment.ts';
import { Problem } from '../protocol/problem.ts';
import type { RemotePlace } from '../protocol/remote.ts';
import { type Ending, FarShell, lastLines } from './far-shell.ts';

/** ssh's own failures exit with this. Any other code is that of the command there. */
const sshFailed = 255;

function explain(host: string, { code, said, stage }: Ending, wasAsked: boolean): Problem {
  const words = lastLines(said);
  const problem = (name: string, text: string) => new Problem(name, `${text}\n${words}`.trim());
  if (stage === 'setting up' && code && code !== sshFailed)
    return problem('remote.engine', `Sightline did not start on ${host}.`);
  if (stage !== 'logging in') return problem('remote.cut', `The connection to ${host} was lost.`);
  if (code === 'ENOENT' || (code === 127 && /exec: .*ssh/.test(said)))
    return new Problem('remote.program', 'There is no `ssh` on this computer’s PATH. Install OpenSSH’s client.');
  if (code !== sshFailed && code !== undefined)
    return problem(
      'remote.system',
      `${host} did not start \`sh\`. Sightline needs Linux or macOS there, and a login that may run commands.`,
    );
  if (/IDENTIFICATION HAS CHANGED/.test(said))
    return problem(
      'remote.hostKey',
      `The key of ${host} has changed. Find out why before you remove the old one from known_hosts.`,
    );
  if (/Host key verification failed/.test(said))
    return problem(
      'remote.hostKey',
      `The key of ${host} is not known. Connect once with \`ssh\`, and check its fingerprint.`,
    );
  // Dialling again would put the same question again.
  if (wasAsked || /Permission denied|Too many authentication failures/.test(said))
    return problem('remote.login', `Logging in to ${host} failed.`);
  if (/Could not resolve hostname/.test(said))
    return problem(
      'remote.unreachable',
      `No host named ${host} was found. Check the name, your network and ~/.ssh/config.`,
    );
  return problem('remote.unreachable', `${host} cannot be reached.`);
}

function argumentsFor({ host, port }: RemotePlace, options: string[]): string[] {
  const settings = ['RemoteCommand=none', 'ServerAliveInterval=15', ...options].flatMap((option) => ['-o', option]);
  // A bare `sh` means the same to every login shell.
  return ['-T', ...settings, ...(port ? ['-p', String(port)] : []), '--', host.replace(/[[\]]/g, ''), 'sh'];
}

/** ssh asks at the terminal by itself. Ctrl+C there is for the turn, so ssh is started deaf to it. */
function startAtTerminal(args: string[]) {
  // The terminal has its agent already. Reading the profile again might start another, with no keys.
  const env = without(process.env, (name) => name === 'ELECTRON_RUN_AS_NODE');
  if (process.platform === 'win32') return spawn('ssh', args, { env });
  return spawn('/bin/sh', ['-c', 'trap "" INT; exec ssh "$@"', 'sh', ...args], { env });
}

export async function sshShell(place: RemotePlace, ask: Ask | undefined, isRedial: boolean): Promise<FarShell> {
  if (!ask) return new FarShell(startAtTerminal(argumentsFor(place, [])), (end) => explain(place.host, end, false));

  const env = await loginEnvironment();
  let wasAsked = false;
  let wasCancelled = false;
  const askpass = await serveAskpass(
    (prompt, signal) => {
      wasAsked = true;
      return ask(prompt, signal);
    },
    () => {
      wasCancelled = true;
      shell.kill();
    },
  );
  const child = spawn('ssh', argumentsFor(place, isRedial ? ['ConnectTimeout=30'] : []), {
    // Before OpenSSH 8.4, ssh uses SSH_ASKPASS only when it has a DISPLAY and no terminal.
    env: { DISPLAY: 'none', ...env, ...askpass.env },
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const shell: FarShell = new FarShell(child, (ending) =>
    wasCancelled
      ? new Problem('remote.cancelled', `You cancelled the login to ${place.host}.`)
      : explain(place.host, ending, wasAsked),
  );
  void shell.ended.then(askpass.close);
  return shell;
}
