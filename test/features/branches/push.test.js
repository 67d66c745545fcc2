import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchRepository } from '../../support/scratch.js';
import { isRunning, writePrograms } from '../../support/sshd.js';
import { freePort } from '../../support/tcp-proxy.js';
import { loginWith } from '../forges/forge-rig.js';
import { addRemote, commit, startClone, writeHook } from './rig.js';

test('a first push sets the upstream, and one to the default branch asks first', async () => {
  const session = await startClone();
  commit(session.root, { 'a.txt': 'two\n' });
  expect(await session.refusal('branch.push')).toEqual({
    code: 'branch.default',
    message: 'main is the default branch. Push 1 commit straight to origin/main?',
  });
  await session.call('branch.create', { name: 'fix/retry' });
  expect((await session.call('branch.push')).text).toBe('Pushed 1 commit to the new branch origin/fix/retry.');
  expect(await session.call('branch.read')).toMatchObject({
    branch: 'fix/retry',
    base: 'origin/main',
    upstream: 'origin/fix/retry',
    published: true,
    ahead: 0,
  });
  expect(session.git('config', 'branch.fix/retry.merge')).toBe('refs/heads/fix/retry');
  expect(git(session.bare, 'show', 'main:a.txt')).toBe('one\n');
});

test('a push never forces, whatever the settings of the remote say', async () => {
  const session = await startClone();
  session.git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*');
  session.colleaguePushes({ 'b.txt': 'theirs\n' });
  commit(session.root, { 'a.txt': 'two\n' });
  expect((await session.refusal('branch.push', { toDefault: true })).code).toBe('branch.behind');
  expect(git(session.bare, 'show', 'main:b.txt')).toBe('theirs\n');
});

longTest('a branch that was started from origin/main goes to its own name, and a fork to its pushRemote', async () => {
  const session = await startClone();
  session.git('switch', '-q', '-c', 'topic', 'origin/main');
  commit(session.root, { 'a.txt': 'two\n' });
  session.git('config', 'push.default', 'upstream');
  expect((await session.refusal('branch.push')).code).toBe('branch.default');
  session.git('config', '--unset', 'push.default');
  const fork = addRemote(session.root, 'mine');
  session.git('config', 'branch.topic.pushRemote', 'mine');
  expect(await session.call('branch.push')).toMatchObject({ remote: 'mine', remoteBranch: 'topic' });
  expect(git(fork, 'show', 'topic:a.txt')).toBe('two\n');
  expect(await session.call('branch.read')).toMatchObject({ upstream: 'origin/main', remote: 'mine', ahead: 0 });
  expect((await session.call('branch.push')).text).toBe('mine/topic already has every commit.');

  session.git('config', '--unset', 'branch.topic.pushRemote');
  await session.call('branch.push');
  expect(await session.call('branch.read')).toMatchObject({ upstream: 'origin/topic' });
  expect(git(session.bare, 'show', 'main:a.txt')).toBe('one\n');
});

longTest('a clone of a single branch knows what it has pushed', async () => {
  const session = await startClone();
  session.git('remote', 'set-branches', 'origin', 'main');
  await session.call('branch.create', { name: 'topic' });
  commit(session.root, { 'a.txt': 'two\n' });
  await session.call('branch.push');
  expect(await session.call('branch.read')).toMatchObject({ published: true, ahead: 0, upstream: 'origin/topic' });
});

longTest('no repository, no remote, several remotes and a detached HEAD each say what to do', async () => {
  const plain = await startSession([]);
  expect(await plain.call('branch.read')).toBeUndefined();
  await expect(plain.call('branch.push')).rejects.toThrow('git init');
  const root = scratchRepository({ 'a.txt': 'one\n' });
  const session = await startSession([], { root });
  await expect(session.call('branch.push')).rejects.toThrow('git remote add');
  await expect(session.call('branch.pull')).rejects.toThrow('git remote add');
  for (const name of ['work', 'home']) addRemote(root, name);
  git(root, 'switch', '-q', '--detach');
  await expect(session.call('branch.push')).rejects.toThrow('detached HEAD');
  await session.call('branch.create', { name: 'topic' });
  await expect(session.call('branch.push')).rejects.toThrow('Choose the remote that topic goes to: work, home.');
  expect((await session.call('branch.push', { remote: 'home' })).text).toBe(
    'Pushed topic to the new branch home/topic.',
  );
});

longTest("the user's hook and the server's may refuse, and a hook that hangs is cancelled with git", async () => {
  const session = await startClone();
  await session.call('branch.create', { name: 'topic' });
  writeHook(session.root, 'pre-push', 'echo "lint: cannot connect the dots"; exit 1');
  expect(await session.refusal('branch.push')).toEqual({
    code: 'branch.hook',
    message: expect.stringMatching(/pre-push hook.*lint: cannot connect the dots$/s),
  });

  writeHook(session.root, 'pre-push', 'sleep 600 & echo "Testing in $!"; wait');
  const pushing = session.refusal('branch.push');
  const progress = await until(async () => (await session.call('branch.operation'))?.progress);
  expect((await session.refusal('branch.pull')).code).toBe('branch.busy');
  await session.call('branch.cancel');
  expect((await pushing).code).toBe('branch.cancelled');
  await until(() => !isRunning(progress.replace('Testing in ', '')));

  writeHook(session.root, 'pre-push', 'exit 0');
  writeHook(session.bare, 'pre-receive', 'echo "Protected"; exit 1', 'hooks');
  expect(await session.refusal('branch.push')).toEqual({
    code: 'branch.refused',
    message: expect.stringContaining('remote: Protected'),
  });
  expect(git(session.bare, 'branch', '--list', 'topic')).toBe('');
});

longTest('closing the project ends a push that waits', async () => {
  const session = await startClone();
  writeHook(session.root, 'pre-push', 'echo "Waiting"; sleep 600');
  const pushing = session.refusal('branch.push', { toDefault: true });
  await until(async () => (await session.call('branch.operation'))?.progress);
  await session.restart();
  expect((await pushing).code).toBe('branch.cancelled');
});

longTest("a hook that appears while the agent's command runs is not run until the user has seen it", async () => {
  const command = 'touch begun.local; while [ ! -e stop.local ]; do sleep 0.05; done';
  const session = await startClone([call('shell', { command }), { text: 'Done.' }]);
  session.git('config', 'core.hooksPath', '.husky');
  await session.send('Work.');
  await until(() => fs.existsSync(session.file('begun.local')));
  writeHook(session.root, 'pre-push', 'touch ran', '.husky');
  fs.writeFileSync(session.file('stop.local'), '');
  await session.idle();
  expect((await session.refusal('branch.push', { toDefault: true })).code).toBe('held.git');
  expect(fs.existsSync(session.file('ran'))).toBe(false);
});

longTest('git asks for a login through the link, and neither it nor an address reveals a secret', async () => {
  const logins = [];
  const server = http.createServer(({ headers }, response) => {
    if (headers.authorization) logins.push(atob(headers.authorization.slice('Basic '.length)));
    response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const session = await startClone();
  const host = `127.0.0.1:${server.address().port}`;
  session.git('remote', 'set-url', 'origin', `http://token-as-name@${host}/shop.git`);
  const pushing = session.refusal('branch.push', { toDefault: true });
  const { id, text } = await session.question();
  expect(text).toBe(`Password for 'http://${host}':`);
  await session.call('branch.answer', { id, answer: 'typed-password' });
  const refused = await pushing;
  expect(refused.code).toBe('branch.login');
  expect(logins).toContain('token-as-name:typed-password');

  const asking = session.refusal('branch.fetch');
  await session.question();
  await session.call('branch.cancel');
  expect((await asking).code).toBe('branch.cancelled');
  const unattended = session.engine.connect({ root: session.root });
  await expect(unattended.call('branch.push', { toDefault: true })).rejects.toThrow('nobody is there to answer');

  session.git('remote', 'set-url', 'origin', `http://me:stored-password@127.0.0.1:${await freePort()}/shop.git`);
  const offline = await session.refusal('branch.pull');
  expect(offline.code).toBe('branch.offline');
  writeHook(
    session.root,
    'pre-push',
    'echo https://me:stored-password/x@host/a https://host/a?key=stored-password; exit 1',
  );
  session.git('remote', 'set-url', 'origin', session.bare);
  const echoed = await session.refusal('branch.push', { toDefault: true });
  expect(echoed.message).toMatch(/https:\/\/host\/a https:\/\/host\/a$/);
  const shown = JSON.stringify([refused, offline, echoed, await session.call('branch.read'), session.pushes]);
  expect(shown).not.toMatch(/token-as-name|typed-password|stored-password/);
});

longTest('a push to the default branch asks even when it is thought to have every commit', async () => {
  const session = await startClone();
  commit(session.root, { 'a.txt': 'two\n' });
  session.git('update-ref', 'refs/remotes/origin/main', 'HEAD');
  expect((await session.refusal('branch.push')).code).toBe('branch.default');
  expect(git(session.bare, 'show', 'main:a.txt')).toBe('one\n');
});

longTest("showing the branch runs no program that a repository's settings name", async () => {
  const session = await startClone();
  session.git('config', 'remote.origin.promisor', 'true');
  session.git('config', 'remote.origin.uploadpack', `touch ${session.file('ran')}; false`);
  fs.writeFileSync(session.file('.git/refs/heads/lacking'), `${'1'.repeat(40)}\n`);
  for (const name of ['branch.read', 'branch.list']) await session.call(name).catch(() => {});
  expect(fs.existsSync(session.file('ran'))).toBe(false);
});

longTest("a push runs no git that a relative folder on the user's PATH finds in the project", async () => {
  loginWith({}, 'bin');
  const session = await startClone();
  writePrograms(session.file('bin'), { git: 'touch ran' });
  await session.call('branch.create', { name: 'topic' }).catch(() => {});
  await session.call('branch.push').catch(() => {});
  fs.rmSync(session.file('bin'), { recursive: true });
  expect(fs.existsSync(session.file('ran'))).toBe(false);
  expect(git(session.bare, 'show', 'topic:a.txt')).toBe('one\n');
});
