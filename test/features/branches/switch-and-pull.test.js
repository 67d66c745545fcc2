import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { call, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchFolder, writeFiles } from '../../support/scratch.js';
import { commit, startClone, writeHook } from './rig.js';

const done = { text: 'Done.' };

test('a switch is refused during a turn, and the agent hears of each once, even after a restart', async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers();
  const session = await startClone([{ ...done, hold }, done, done, done]);
  session.git('branch', 'topic');
  await session.send('Look around.');
  await until(() => session.server.steps.length === 1);
  expect((await session.refusal('branch.switch', { name: 'topic' })).code).toBe('branch.turn');
  release();
  await session.idle();
  expect((await session.call('branch.switch', { name: 'topic' })).text).toBe('Switched to topic.');
  await session.restart();
  await session.turn('Go on.');
  await session.turn('And on.');
  session.git('switch', '-q', 'main');
  await session.turn('After a switch in a terminal.');
  expect(
    session
      .lastSent()
      .join()
      .match(/(?<=Git is now on the branch )\w+/g),
  ).toEqual(['topic', 'main']);
});

longTest('a turn that begins during a switch reads no file until the switch is over', async () => {
  const session = await startClone([call('read', { intent: 'Reading', path: 'a.txt' }), done]);
  session.git('branch', 'topic');
  const hook = 'echo Waiting; while [ ! -e stop.local ]; do sleep 0.05; done; echo settled > a.txt';
  writeHook(session.root, 'post-checkout', hook);
  const switching = session.call('branch.switch', { name: 'topic' });
  await until(async () => (await session.call('branch.operation'))?.progress);
  await session.send('Read it.');
  await until(() => session.of('tool.called').length > 0);
  writeFiles(session.root, { 'stop.local': '' });
  await switching;
  await session.idle();
  expect(session.lastSent('tool')[0]).toContain('settled');
  expect(session.of('files.changed')).toEqual([]);
});

longTest('a remote branch is found by a fetch and followed, and uncommitted work is never overwritten', async () => {
  const session = await startClone();
  session.colleaguePushes({ 'a.txt': 'theirs\n', 'notes.local': 'theirs\n' }, 'topic');
  await session.call('branch.fetch');
  expect(await session.call('branch.list')).toEqual([
    { name: 'main', current: true },
    { name: 'topic', remote: 'origin', current: false },
  ]);
  const topic = { name: 'topic', remote: 'origin' };
  for (const name of ['a.txt', 'notes.local']) {
    writeFiles(session.root, { [name]: 'mine\n' });
    expect(await session.refusal('branch.switch', topic)).toEqual({
      code: 'branch.dirty',
      message: expect.stringContaining(`in the way, in ${name}.`),
    });
    expect(session.read(name)).toBe('mine\n');
    session.git('stash', '-q', '--all');
  }
  writeFiles(session.root, { 'new.txt': 'mine\n' });
  await session.call('branch.switch', topic);
  expect(await session.call('branch.read')).toMatchObject({ branch: 'topic', upstream: 'origin/topic' });
  expect([session.read('a.txt'), session.read('new.txt')]).toEqual(['theirs\n', 'mine\n']);
});

longTest('bad names, a branch in another worktree, and commits that no branch has are refused', async () => {
  const session = await startClone();
  for (const name of ['', 'two words', '--force', 'a..b', 'HEAD', '@{-1}', 'x.lock'])
    expect((await session.refusal('branch.create', { name })).code).toBe('branch.name');
  for (const name of ['main', 'main/more'])
    expect((await session.refusal('branch.create', { name })).code).toBe('branch.exists');
  const other = path.join(scratchFolder(), 'other');
  session.git('worktree', 'add', '-q', '-b', 'busy', other);
  await expect(session.call('branch.switch', { name: 'busy' })).rejects.toThrow(`in the worktree ${other}`);
  await expect(session.call('branch.switch', { name: 'none' })).rejects.toThrow('There is no branch none');
  session.git('switch', '-q', '--detach');
  commit(session.root, { 'a.txt': 'loose\n' });
  await expect(session.call('branch.switch', { name: 'main' })).rejects.toThrow('leave behind 1 commit');
});

longTest("the user's hooks run, but not those that a switch would itself bring", async () => {
  const session = await startClone();
  session.git('config', 'core.hooksPath', 'hooks');
  writeHook(session.root, 'post-checkout', 'echo seen >> ran.local', 'hooks');
  session.git('add', 'hooks');
  session.git('commit', '-q', '-m', 'Add a hook');
  session.git('branch', 'same');
  session.git('switch', '-q', '-c', 'other');
  commit(session.root, { 'hooks/post-checkout': '#!/bin/sh\necho unseen >> ran.local\n' });
  session.git('switch', '-q', 'main');
  fs.rmSync(session.file('ran.local'));
  await session.call('branch.switch', { name: 'same' });
  expect((await session.call('branch.switch', { name: 'other' })).text).toContain('No hook was run');
  expect(session.read('ran.local')).toBe('seen\n');
});

longTest("a pull is not the agent's change, though its command runs on and ends later", async () => {
  const command = 'while [ ! -e stop.local ]; do sleep 0.05; done';
  const session = await startClone([call('shell', { command, background: true }), done, done]);
  await session.turn('Start it.');
  session.colleaguePushes({ 'a.txt': 'theirs\n' });
  expect((await session.call('branch.pull')).text).toBe('Pulled 1 commit from origin/main.');
  expect(session.of('terminal.ended')).toEqual([]);
  writeFiles(session.root, { 'stop.local': '' });
  await until(() => session.of('terminal.ended').length > 0);
  await session.call('branch.pull');
  await session.turn('Go on.');
  expect(session.of('files.changed').flatMap(({ files }) => files.map((file) => file.path))).not.toContain('a.txt');
  expect(session.lastSent().join()).toContain(`main, at ${session.git('rev-parse', 'HEAD').slice(0, 10)}`);
});

for (const join of ['merge', 'rebase']) {
  longTest(`diverged branches are joined by a ${join} on request, and a conflict leaves all as it was`, async () => {
    const session = await startClone();
    session.colleaguePushes({ 'b.txt': 'theirs\n', 'c.local': 'theirs\n' });
    commit(session.root, { 'a.txt': 'mine\n' });
    expect((await session.refusal('branch.pull')).code).toBe('branch.diverged');
    expect(await session.call('branch.read')).toMatchObject({ ahead: 1, behind: 1 });
    writeFiles(session.root, { 'a.txt': 'unsaved\n', 'c.local': 'ignored\n' });
    await expect(session.call('branch.pull', { join })).rejects.toThrow('in the way, in a.txt, c.local.');
    session.git('stash', '-q', '--all');
    await session.call('branch.pull', { join });
    expect(await session.call('branch.read')).toMatchObject({ ahead: join === 'merge' ? 2 : 1, behind: 0 });

    session.colleaguePushes({ 'a.txt': 'theirs\n' });
    session.git('config', 'pull.rebase', String(join === 'rebase'));
    const before = session.git('rev-parse', 'HEAD');
    await expect(session.call('branch.pull')).rejects.toThrow('conflict with origin/main in a.txt');
    expect(await session.call('branch.read')).toMatchObject({ branch: 'main', head: before });
    expect([session.git('status', '--porcelain'), session.read('a.txt')]).toEqual(['', 'mine\n']);
  });
}

longTest("a merge of the user's own that is unfinished is left alone", async () => {
  const session = await startClone();
  session.colleaguePushes({ 'b.txt': 'theirs\n' });
  commit(session.root, { 'a.txt': 'mine\n' });
  session.git('fetch', '-q');
  fs.writeFileSync(session.file('.git/MERGE_HEAD'), session.git('rev-parse', 'origin/main'));
  expect((await session.refusal('branch.pull', { join: 'merge' })).code).toBe('branch.unfinished');
  expect(fs.existsSync(session.file('.git/MERGE_HEAD'))).toBe(true);
});

longTest("a session's worktree keeps its branch, and a commit made there in a terminal is announced", async () => {
  const session = await startClone();
  session.id = (await session.client.call('worktree.start', { config: { mode: 'auto' }, title: 'Retry' })).id;
  const { state } = await session.call('session.subscribe');
  expect(await session.call('branch.read')).toMatchObject({ branch: state.worktree.branch, ahead: 0 });
  expect((await session.refusal('branch.create', { name: 'other' })).code).toBe('branch.worktree');
  await session.call('branch.push');
  session.pushes.length = 0;
  git(state.worktree.folder, 'commit', '-q', '--allow-empty', '-m', 'By hand');
  await until(() => session.pushes.some(({ topic }) => topic === 'branch'));
  expect((await session.call('branch.read')).ahead).toBe(1);
});

for (const [what, file, prepare] of [
  ['a folder', 'data.local/only-copy', (session) => session.colleaguePushes({ 'data.local': 'theirs\n' })],
  ['a file', 'data.local', (session) => session.colleaguePushes({ 'data.local/new': 'theirs\n' })],
  [
    'a file, once committed by mistake,',
    'data.local',
    (session) => {
      session.colleaguePushes({ 'b.txt': 'theirs\n' });
      commit(session.root, { 'data.local': 'old\n' });
      session.git('rm', '-q', '--cached', 'data.local');
    },
  ],
])
  longTest(`a rebase does not overwrite ${what} that is ignored`, async () => {
    const session = await startClone();
    prepare(session);
    commit(session.root, { 'a.txt': 'mine\n' });
    writeFiles(session.root, { [file]: 'precious\n' });
    const outcome = await session.call('branch.pull', { join: 'rebase' }).catch(({ message }) => message);
    expect(session.read(file)).toBe('precious\n');
    expect(outcome).toContain('in the way, in data.local');
  });

longTest('neither work in a submodule nor an ignored file beside a new one holds up a merge', async () => {
  const session = await startClone();
  session.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', session.bare, 'sub');
  commit(session.root, { 'a.txt': 'mine\n' });
  session.colleaguePushes({ 'cache/.keep': '' });
  writeFiles(session.root, { 'sub/a.txt': 'unsaved\n', 'cache/mine.local': 'ignored\n' });
  await session.call('branch.pull', { join: 'merge' });
  expect(['sub/a.txt', 'cache/mine.local', 'cache/.keep'].map(session.read)).toEqual(['unsaved\n', 'ignored\n', '']);
});
