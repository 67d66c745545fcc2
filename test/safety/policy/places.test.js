import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { judge } from '../../../src/safety/policy/policy.ts';
import { scratchFolder, scratchRepository } from '../../support/scratch.js';

const root = scratchRepository({ 'AGENTS.md': '', 'api/.env': 'A=1', 'private/a.txt': '', 'src/app.js': '' });
const scratch = scratchFolder({ 'tree/.git': `gitdir: ${root}/.git/worktrees/tree`, 'copy/.env': 'A=1' });
fs.symlinkSync(`${root}/api/.env`, `${scratch}/to-secret`);
fs.symlinkSync(`${root}/AGENTS.md`, `${scratch}/to-instructions`);

const decide = (action, mode = 'auto', rules = {}) =>
  judge(action, {
    mode,
    root,
    scratch,
    home: process.env.SIGHTLINE_HOME,
    rules: { allow: [], ask: [], deny: ['read(private/**)'], ...rules },
    sandboxed: true,
    ownPorts: [5173],
  });
const shell = (command, folder, needs) => ({
  type: 'shell',
  command,
  directory: folder && path.resolve(root, folder),
  needs,
});
const edit = (file) => ({ type: 'edit', paths: [file] });
const fetching = (url) => ({ type: 'fetch', url, privateAddress: true });

test.each([
  [shell('cat .env', 'api'), 'deny deny deny deny'],
  [shell('rm -rf ../src', 'api'), 'deny ask allow allow'],
  [shell('git checkout app.js', 'src'), 'deny ask ask allow'],
  [shell('ls', 'private'), 'deny deny deny deny'],
  [shell('ls', `${os.homedir()}/.ssh`), 'deny deny deny deny'],
  [shell('ls', process.env.SIGHTLINE_HOME), 'deny deny deny deny'],
  [shell('git init && git config a.b c', scratch), 'allow ask allow allow'],
  [shell('cat /tmp/to-secret'), 'deny deny deny deny'],
  [shell('cat "$TMPDIR"/copy/.e*'), 'deny deny deny deny'],
  [shell('echo x > /tmp/to-instructions'), 'deny deny deny allow'],
  [edit(`${scratch}/a/AGENTS.md`), 'deny ask allow allow'],
  [edit(`${scratch}/.env`), 'deny ask allow allow'],
  [edit('/tmp/sightline-table.txt'), 'deny ask ask allow'],
  [fetching('http://localhost:5173/a'), 'allow allow allow allow'],
  [fetching('http://127.0.0.1:5173'), 'allow allow allow allow'],
  [fetching('http://localhost:5432'), 'ask ask ask allow'],
  [fetching('http://inside.example.com:5173'), 'ask ask ask allow'],
])('%j', async (action, verdicts) => {
  const all = await Promise.all(['plan', 'ask', 'auto', 'full'].map((mode) => decide(action, mode)));
  expect(all.map(({ verdict }) => verdict).join(' ')).toBe(verdicts);
});

test('a card says where a command starts, unless that is the root', async () => {
  const why = async (folder) => (await decide(shell('make', folder), 'ask')).request.why;
  expect(await why('src')).toContain('It starts in src.');
  expect(await why(`${scratch}/copy`)).toContain('It starts in /tmp/copy.');
  expect(await why('.')).not.toContain('starts');
});

test('a rule for secrets does not follow a command out of the project', async () => {
  const verdict = async (folder) =>
    (await decide(shell('npm test', folder, 'secrets'), 'auto', { allow: ['secrets(npm test)'] })).verdict;
  expect([await verdict('src'), await verdict(scratch)]).toEqual(['allow', 'ask']);
});

test("git in a temporary worktree gets the repository's data", async () => {
  expect(await decide(shell('cd /tmp/tree && git checkout v1'))).toMatchObject({
    verdict: 'allow',
    rights: { level: 'git' },
  });
});

test("rules still speak about the agent's own server", async () => {
  const verdict = async (rules) => (await decide(fetching('http://localhost:5173'), 'auto', rules)).verdict;
  expect([await verdict({ deny: ['host(localhost)'] }), await verdict({ ask: ['host(*)'] })]).toEqual(['deny', 'ask']);
});
