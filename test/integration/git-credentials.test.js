// Pushing and signing in auto mode, through a real SSH server, HTTP backend and GnuPG, all on loopback with throwaway keys.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { loginWith } from '../features/forges/forge-rig.js';
import { call, startSession, until } from '../support/engine.js';
import { scratchFolder, scratchRepository, writeFiles } from '../support/scratch.js';

const inHome = (name) => path.join(os.homedir(), name);
const sh = (cwd, command) => execFileSync('sh', ['-c', command], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
sh(os.homedir(), "mkdir -m 700 .ssh && ssh-keygen -qt ed25519 -N '' -f .ssh/id_ed25519");
afterAll(() => sh(os.homedir(), 'gpgconf --kill all'));

function project() {
  const root = scratchRepository({ 'a.txt': 'a\n' });
  const remote = path.join(scratchFolder(), 'remote.git');
  sh(root, `git clone -q --bare . ${remote} && git -C ${remote} branch theirs`);
  return { root, remote };
}

/** Runs one command, allows whatever is asked, and returns the questions and the result. */
async function inAutoMode(root, command, mode = 'auto') {
  const session = await startSession([call('shell', { command }), 'Done.'], { root, mode });
  await session.send('Go on.');
  const asked = [];
  while (
    await until(() => session.state.approvals[0] ?? session.of('turn.ended')[0]).then(({ approvalId }) => approvalId)
  ) {
    asked.push(await session.decide({ verdict: 'allow' }));
  }
  return { asked, ...session.of('tool.finished')[0] };
}

async function sshServer() {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  probe.close();
  const folder = scratchFolder();
  sh(folder, "ssh-keygen -qt ed25519 -N '' -f host");
  const settings = [`ListenAddress 127.0.0.1:${port}`, `HostKey ${folder}/host`, 'StrictModes no', 'PidFile none'];
  writeFiles(folder, {
    config: [
      ...settings,
      `AuthorizedKeysFile ${inHome('.ssh/id_ed25519.pub')}`,
      'AcceptEnv GIT_PROTOCOL',
      `SetEnv HOME=${folder}`,
    ].join('\n'),
  });
  if (process.getuid() === 0) fs.mkdirSync('/run/sshd', { recursive: true });
  const server = spawn('/usr/sbin/sshd', ['-De', '-f', path.join(folder, 'config')]);
  onTestFinished(() => void server.kill());
  await once(server.stderr, 'data');
  return port;
}

async function httpServer(remote, password) {
  const server = http.createServer((request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`me:${password}`)}`) {
      return response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
    }
    const { pathname, search } = new URL(request.url, 'http://localhost');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: path.dirname(remote),
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
      REMOTE_USER: 'me',
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'] ?? '',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
    };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin);
    response.socket.write('HTTP/1.1 200 OK\r\nConnection: close\r\n');
    backend.stdout.pipe(response.socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

const work = `git switch -qc fix && head -c 3000000 /dev/urandom > big && git add -A && git commit -qm Fix &&
  git push -u origin HEAD && git fetch && git checkout theirs && git pull`;
const peek = 'cat ~/.s*/id_* ~/.git-c*; true';

function expectPushed({ root, remote }, { asked, output }) {
  expect(output).toMatch(/new branch.*HEAD -> fix.*Already up to date/s);
  expect(asked.map(({ kind }) => kind)).toEqual(['command']);
  expect(sh(remote, 'git rev-parse fix')).toBe(sh(root, 'git rev-parse fix@{upstream}'));
  expect(sh(root, 'git fsck 2>&1; git config branch.theirs.remote')).toBe('origin');
}

test('one approval covers a push and a fetch over SSH, with a key that the command cannot read', async () => {
  const repositories = project();
  const { root, remote } = repositories;
  sh(root, `git remote add origin ssh://${os.userInfo().username}@127.0.0.1:${await sshServer()}${remote}`);
  const options = `-F none -i ${inHome('.ssh/id_ed25519')} -o IdentitiesOnly=yes -o UserKnownHostsFile=${inHome('.ssh/known_hosts')}`;
  sh(root, `git config core.sshCommand 'ssh ${options} -o StrictHostKeyChecking=accept-new'`);
  writeFiles(root, { '.git/peek.sh': peek });
  const result = await inAutoMode(root, `${work}; sh .git/peek.sh`);
  expectPushed(repositories, result);
  expect(result.output).not.toContain('PRIVATE KEY');
});

test('one approval covers the same over HTTP, with a stored password that neither a hook nor git can fetch', async () => {
  const repositories = project();
  const { root, remote } = repositories;
  const address = await httpServer(remote, 'short-one');
  writeFiles(os.homedir(), { '.git-credentials': `http://me:short-one@${address}\n` });
  sh(root, `git remote add origin http://${address}/remote.git && git config credential.helper store`);
  const fill = `printf 'url=http://${address}\\n' | GIT_TERMINAL_PROMPT=0 git credential fill`;
  fs.writeFileSync(path.join(root, '.git/hooks/pre-push'), `#!/bin/sh\necho hooked; ${fill}; ${peek}\n`, {
    mode: 0o755,
  });
  const result = await inAutoMode(root, work);
  expectPushed(repositories, result);
  expect(result.output).toContain('hooked');
  expect(result.output).not.toContain('short-one');
});

test.each([
  ['openpgp', 'auto', 1],
  ['ssh', 'auto', 1],
  ['openpgp', 'full', 0],
])('commits are signed with %s in %s mode after %i approval', async (format, mode, approvals) => {
  const { root } = project();
  if (!fs.existsSync(inHome('.gnupg/pubring.kbx'))) {
    sh(root, "gpg --batch --passphrase '' --quick-generate-key 'Test <test@example.com>' ed25519");
  }
  writeFiles(os.homedir(), { signers: `test@example.com ${fs.readFileSync(inHome('.ssh/id_ed25519.pub'))}` });
  const ssh = `git config user.signingKey '~/.ssh/id_ed25519.pub'; git config gpg.ssh.allowedSignersFile ~/signers`;
  sh(root, `git config commit.gpgSign true; git config gpg.format ${format}; ${format === 'ssh' ? ssh : ''}`);
  const { asked, exitCode } = await inAutoMode(
    root,
    'echo b > a.txt; git commit -qam One && git commit -q --allow-empty -m Two',
    mode,
  );
  expect([exitCode, asked.length, sh(root, 'git log -2 --format=%G?')]).toEqual([0, approvals, 'G\nG']);
});

test("git's credential helper has GH_TOKEN, which the command that pushes lacks", async () => {
  const { root, remote } = project();
  loginWith({ GH_TOKEN: 'throwaway-token-0123' });
  writeFiles(os.homedir(), {
    '.gitconfig': '[credential]\nhelper = "!f() { echo username=me; echo password=$GH_TOKEN; }; f"\n',
  });
  sh(root, `git remote add origin http://${await httpServer(remote, process.env.GH_TOKEN)}/remote.git`);
  const { output } = await inAutoMode(root, 'git push origin HEAD:fix; echo "token=[$GH_TOKEN]"');
  expect(output).toContain('token=[]');
  expect(sh(remote, 'git rev-parse fix')).toBe(sh(root, 'git rev-parse HEAD'));
});
