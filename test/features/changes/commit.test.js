import fs from 'node:fs';
import { expect, test } from 'vitest';
import { git, scratchRepository, writeFiles } from '../../support/scratch.js';
import { edit, lines, session, start, uncommitted, write } from './rig.js';

const added = (root, ...args) => git(root, 'diff', ...args).match(/^\+(?!\+).*/gm) ?? [];

test('with nothing kept all of the scope is committed, and a failing hook takes the new branch back', async () => {
  const s = await start({ root: scratchRepository({ a: lines(30) }) });
  await s.does(edit('a', 'line 4\n', 'four\n'), write('new', 'n\n'));
  s.save('a', 'line 20', 'mine');
  const hook = (text) => fs.writeFileSync(s.file('.git/hooks/pre-commit'), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  hook('echo lint failed; exit 1');
  await expect(s.commit({ newBranch: 'topic' })).rejects.toThrow('lint failed');
  expect(git(s.root, 'branch') + git(s.root, 'status', '--short')).toBe('* main\n M a\n?? new\n');

  hook('test "$(git branch --show-current)" != main');
  await expect(s.commit({ onBranch: 'other' })).rejects.toMatchObject({ code: 'commit.other-branch' });
  await expect(s.commit({ newBranch: 'a b' })).rejects.toMatchObject({ code: 'branch.name' });
  expect(await s.commit({ onBranch: 'main', newBranch: 'topic' })).toMatchObject({
    branch: 'topic',
    paths: ['a', 'new'],
  });
  expect([added(s.root, 'main', 'topic'), added(s.root)]).toEqual([['+four', '+n'], ['+mine']]);
  expect(await s.changes(session)).toMatchObject({ files: [], committed: ['a', 'new'] });
});

test('a git scope commits the chosen files as they were seen, and what was staged by hand stays', async () => {
  const root = scratchRepository({ a: lines(30), b: lines(30), c: 'c\n', d: 'd\n' });
  git(writeFiles(root, { b: lines(30).replace('line 2\n', 'only staged\n'), c: 'staged\n' }), 'add', '-A');
  writeFiles(root, { b: lines(30).replace('line 20', 'unstaged'), d: 'mine\n' });
  const s = await start({ root });
  await s.does(edit('a', 'line 4\n', 'four\n'));
  const offered = async () => (await s.call('changes.committable', { scope: uncommitted })).all;
  const seen = await offered();
  expect(seen.map(({ writers, restaged }) => [...writers, restaged])).toEqual([
    ['agent', undefined],
    ['user', true],
    ['user', undefined],
    ['user', undefined],
  ]);
  const commit = (files) => s.commit({ scope: uncommitted, chosen: files.flatMap(({ ids }) => ids) });
  s.save('d', 'mine', 'unseen');
  await expect(commit(seen)).rejects.toMatchObject({ code: 'changes.stale' });

  await commit(seen.slice(0, 2));
  expect(added(root, 'HEAD~', 'HEAD')).toEqual(['+four', '+unstaged']);
  expect(added(root, '--cached')).toEqual(['+only staged', '+staged']);
  expect(await s.changes(session)).toMatchObject({ files: [], committed: ['a'] });
});
