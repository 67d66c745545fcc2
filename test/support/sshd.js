// A real sshd on loopback, with throwaway keys and a home folder of its own. It serves Vitest, Playwright and the benchmarks.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shell-quote';
import { findElectron } from '../../scripts/electron-runtime.js';
import { cleanEnvironment, scratchFolder, writeFiles } from './scratch.js';
import { freePort, startTcpProxy } from './tcp-proxy.js';

export const electron = process.versions.electron
  ? process.execPath
  : (process.env.SIGHTLINE_TEST_ELECTRON ?? findElectron());

/** A closed port, so that no test asks the real sites for a download. */
export const noDownloads = { NODEJS_ORG_MIRROR: 'http://127.0.0.1:2', npm_config_registry: 'http://127.0.0.1:2' };

export const whereIs = (program) => execFileSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).trim();

/** Writes `{ name: script }` as programs into a folder. */
export function writePrograms(folder, programs) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, script] of Object.entries(programs))
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return folder;
}

/** A process that has ended but that nobody has waited for counts as gone. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
}

/** The processes of the engines that listen in a data folder. */
export function enginesIn(home) {
  const folder = path.join(home, 'engines');
  const records = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return records.map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')).pid).filter(isRunning);
}

export async function endEngines(home) {
  for (const pid of enginesIn(home)) {
    process.kill(pid);
    while (isRunning(pid)) await sleep(20);
  }
}

/**
 * The host is called `box`. Give the client `sshd.env`, whose PATH has an `ssh` with the test's own config, and open
 * `sshd.address(folder)`. Call `close` at the end, which also ends the engines there.
 *
 * `env` is added to the far side's, as for a model's key. `programs` go first on its PATH. `settings` are lines of
 * sshd_config. `sshd.proxy` lies before sshd, to `cut`, `drop` and `restore`, and adds `delayMs` to each round trip.
 */
export async function startSshd({
  env = {},
  programs = {},
  settings = [],
  passphrase = '',
  isKnown = true,
  delayMs,
} = {}) {
  const folder = scratchFolder({}, 'sshd');
  const at = (name) => path.join(folder, name);
  for (const [name, phrase] of Object.entries({ host: '', user: passphrase }))
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', phrase, '-f', at(name)]);
  const port = await freePort();
  const proxy = await startTcpProxy(port, delayMs);
  const farBin = writePrograms(at('far-bin'), { node: `exec ${quote([electron])} "$@"`, ...programs });
  const far = cleanEnvironment({ PATH: `${farBin}:/usr/bin:/bin`, SIGHTLINE_SERVE_QUIET_SECONDS: '60', ...env });
  const variables = Object.entries(far).map(([name, value]) => `"${name}=${value}"`);
  writeFiles(folder, {
    sshd_config: [
      ...settings,
      `ListenAddress 127.0.0.1:${port}`,
      `HostKey ${at('host')}`,
      `AuthorizedKeysFile ${at('user.pub')}`,
      `SetEnv ${variables.join(' ')}`,
      ...['StrictModes', 'PermitUserRC', 'PasswordAuthentication', 'KbdInteractiveAuthentication'].map(
        (name) => `${name} no`,
      ),
      'PidFile none',
    ].join('\n'),
    ssh_config: [
      'Host box',
      'HostName 127.0.0.1',
      `Port ${proxy.port}`,
      'HostKeyAlias box',
      'Host *',
      `IdentityFile ${at('user')}`,
      'IdentitiesOnly yes',
      'IdentityAgent none',
      `UserKnownHostsFile ${at('known_hosts')}`,
      'GlobalKnownHostsFile /dev/null',
    ].join('\n'),
    known_hosts: isKnown ? `box ${fs.readFileSync(at('host.pub'))}` : '',
    logins: '',
  });
  const bin = writePrograms(at('bin'), {
    ssh: `echo $$ >> ${quote([at('logins')])}\nexec ${quote([whereIs('ssh'), '-F', at('ssh_config')])} "$@"`,
  });
  if (process.getuid() === 0) fs.mkdirSync('/run/sshd', { recursive: true });
  const server = spawn('/usr/sbin/sshd', ['-De', '-f', at('sshd_config')], {
    env: {},
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [said] = await once(server.stderr, 'data');
  if (!String(said).includes('listening')) throw new Error(`sshd did not start: ${said}`);

  const logins = () => fs.readFileSync(at('logins'), 'utf8').split('\n').filter(Boolean).map(Number);
  return {
    folder,
    proxy,
    /** The far side's environment, with its HOME and SIGHTLINE_HOME. */
    far,
    env: { PATH: `${bin}:${process.env.PATH}`, ...noDownloads },
    address: (project) => `ssh://box${project.replace(/^~/, '/~')}`,
    /** The process of each `ssh` that has been started. */
    logins,
    engines: () => enginesIn(far.SIGHTLINE_HOME),
    async close() {
      proxy.close();
      server.kill();
      server.stderr.destroy();
      await endEngines(far.SIGHTLINE_HOME);
    },
  };
}
