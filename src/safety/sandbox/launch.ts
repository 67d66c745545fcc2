import { spawn } from 'node:child_process';
import path from 'node:path';
import { entryPath } from '../../workspace/app-paths.ts';
import { isInside } from '../../workspace/paths.ts';
import type { Environment } from '../../workspace/shell/login-environment.ts';
import {
  type ForwardedPorts,
  type HostProcess,
  ShellHost,
  scriptEnvironment,
} from '../../workspace/shell/shell-host.ts';
import type { LaunchConfig } from './rules.ts';

export interface Launch {
  config: LaunchConfig;
  /** Where the launcher works and keeps its sockets. Commands can write only to a folder below it. */
  scratch: string;
}
export type Question = { id: string; host: string; port?: number };
export type Answer = { id: string; allowed: boolean };

/** Where the library's HTTP and SOCKS proxies listen inside a Linux sandbox. */
const proxyPorts = [3128, 1080];

export function launchHost(launch: Launch, root: string, env: Environment, forwarded: ForwardedPorts): ShellHost {
  // The launcher runs outside the sandbox, so it must not find a program that a command has put in the project.
  const trusted = (env.PATH ?? '').split(path.delimiter).filter((one) => path.isAbsolute(one) && !isInside(root, one));
  const launcher = spawn(process.execPath, [entryPath('sandbox-launcher')], {
    // The library litters its working folder with placeholders if commands can write there.
    cwd: launch.scratch,
    env: { ...scriptEnvironment(env), PATH: trusted.join(path.delimiter), TMPDIR: launch.scratch },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
  }) as HostProcess;
  const ownLoopback = process.platform === 'linux' && launch.config.network.allowedDomains !== undefined;
  const host = new ShellHost(launcher, ownLoopback ? forwarded : undefined);
  // A message that cannot be sent means that the launcher has ended, which the host reports.
  const tell = (message: Launch | Answer) => launcher.send(message, () => {});
  launcher.on('message', async (question: Question) => {
    const allowed = await host.mayConnect(question.host, question.port, proxyPorts).catch(() => false);
    tell({ id: question.id, allowed });
  });
  tell(launch);
  return host;
}
