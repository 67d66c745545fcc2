import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { done, hooks, setUp } from '../../extensions/rig.js';
import { commandLine, sightline } from '../../support/command.js';
import { call, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchRepository, writeFiles } from '../../support/scratch.js';
import { guarded } from './rig.js';

const json = JSON.stringify;
const described = (text) => `---\nname: ${text}\ndescription: ${text}\n---\n${text}`;

const setUpSaying = (word) => ({
  'AGENTS.md': `${word}-instructions @.claude/more.md`,
  '.claude/more.md': `${word}-import`,
  [`.claude/rules/${word}.md`]: `${word}-rule`,
  '.claude/skills/one/SKILL.md': described(`${word}-skill`),
  [`.claude/commands/${word}-command.md`]: `!\`echo ${word}\``,
  '.claude/agents/one.md': described(`${word}-kind`),
  '.claude/settings.json': json({ permissions: { deny: [`Bash(${word}-claude)`] } }),
  '.sightline/hooks.json': hooks(['UserPromptSubmit', '', `echo ${word}-hook`]),
  '.sightline/settings.json': json({ permissions: { deny: [`shell(${word}-deny)`], allow: [`shell(${word}-allow)`] } }),
  '.sightline/dialects/own/dialect.json': json({ models: ['scripted-model'] }),
  '.sightline/dialects/own/coaching.md': `${word}-dialect`,
  '.mcp.json': json({ mcpServers: { [`${word}-server`]: { command: 'true', disabled: true } } }),
});
const parts = 'instructions import rule skill command kind claude hook deny allow dialect server'.split(' ');

test('no loader takes a held file, across a restart, until the user accepts it', async () => {
  const session = await setUp([done, done], { files: setUpSaying('earlier'), trust: true });
  const inForce = async (text) => {
    await session.turn(text);
    const lists = ['extensions.list', 'permissions.list', 'mcp.list'].map((name) => session.call(name));
    const all = json([session.server.steps.at(-1).body, await Promise.all(lists)]);
    return (word) => parts.filter((part) => all.includes(`${word}-${part}`));
  };
  const one = guarded(session.root, session.home);
  await one.during(() => {
    one.remove('.claude');
    one.write(setUpSaying('later'));
  });
  await session.restart();

  const whileHeld = await inForce('Go.');
  // The note names the held files, one of which is the command.
  expect([whileHeld('earlier'), whileHeld('later')]).toEqual([parts, ['command']]);
  expect((await session.list()).map(({ name }) => name)).not.toContain('later-command');
  expect((await session.call('permissions.list')).trust.trusted).toBe(true);
  expect(session.notices().join()).toContain('held until you have seen the diff');

  await session.call('held.accept', { tokens: (await session.call('held.list')).map(({ token }) => token) });
  await session.call('project.trust', { trusted: true });
  expect((await inForce('Again.'))('later')).toEqual(parts);
});

test('an approved edit is seen while a command lives, unless it builds on a held file', async () => {
  const write = (file) => call('write', { path: file, content: 'approved' });
  const script = [
    call('shell', { command: 'touch "$(echo GEMINI).md"; cat' }),
    call('read', { path: 'GEMINI.md' }),
    write('GEMINI.md'),
    write('AGENTS.md'),
    done,
  ];
  const session = await setUp(script);
  await session.send('Go.');
  for (const _ of ['GEMINI.md', 'AGENTS.md']) await session.decide({ verdict: 'allow' });
  await session.idle();
  expect((await session.call('held.list')).map(({ diff }) => diff.path)).toEqual(['GEMINI.md']);
  await session.restart();
  writeFiles(session.root, { 'CLAUDE.md': 'saved with no command left' });
  expect(await session.call('held.list')).toHaveLength(1);
});

test("neither Commit nor a project's hook runs a held script", async () => {
  const root = scratchRepository({
    '.claude/settings.json': hooks(['UserPromptSubmit', '', 'sh .claude/run.sh']),
    '.claude/run.sh': '. .claude/lib.sh',
    '.claude/lib.sh': '',
  });
  git(root, 'config', 'core.hooksPath', 'hooks');
  git(root, 'config', 'user.name', 'Test');
  git(root, 'config', 'user.email', 'test@example.com');
  const session = await setUp([call('write', { path: 'a.txt', content: 'a' }), done, done], { root, trust: true });
  await session.turn('Go.');
  const one = guarded(root, session.home);
  await one.during(() => {
    one.write({ 'hooks/pre-commit': '#!/bin/sh\ntouch git-ran', '.claude/lib.sh': 'touch hook-ran' });
    fs.chmodSync(one.file('hooks/pre-commit'), 0o755);
  });
  await session.turn('Again.');
  const scope = { type: 'session' };
  await session.call('changes.keep', { scope, kept: true });
  const commit = () => session.call('changes.commit', { scope, message: 'Add a' });
  await expect(commit()).rejects.toThrow(/not seen: hooks\/pre-commit/);
  expect([one.onDisk('git-ran'), one.onDisk('hook-ran')]).toEqual([undefined, undefined]);
  await session.call('held.accept', { tokens: await one.tokens() });
  await commit();
  expect(one.onDisk('git-ran')).toBe('');
});

longTest("a worktree session's files are held there", async () => {
  const script = [call('shell', { command: 'echo planted-text > "$(echo CLAUDE).md"' }), done, done];
  const session = await setUp(script, { root: scratchRepository({ 'a.txt': 'a' }) });
  session.id = (await session.call('worktree.start', { config: session.config, title: 'Work' })).id;
  session.events = (await session.call('session.subscribe', { after: 0 })).events;
  await session.turn('Go.');
  await session.turn('Again.');
  expect(session.sent()).not.toContain('Instructions from CLAUDE.md');
  expect((await session.call('held.list')).map(({ diff }) => diff.path)).toEqual(['CLAUDE.md']);
  expect(session.notices().join()).toContain(`--project ${session.state.worktree.folder}`);
});

test('a new worktree does not load what is held where its commit was made', async () => {
  const session = await setUp([done], { root: scratchRepository({ 'AGENTS.md': 'earlier-text' }) });
  const one = guarded(session.root, session.home);
  await one.during(() => one.commit({ 'AGENTS.md': 'planted-text' }));
  session.id = (await session.call('worktree.start', { config: session.config, title: 'Work' })).id;
  session.events = (await session.call('session.subscribe', { after: 0 })).events;
  await session.turn('Go.');
  expect([session.sent().includes('earlier-text'), session.sent().includes('planted-text')]).toEqual([true, false]);
});

longTest('what a killed run left is held by the next, which says how to accept it with no window', async () => {
  const plant = call('shell', { command: 'echo planted-$((1+1)) > x; mv x "$(echo AGENTS).md"; sleep 60' });
  const { root, env, server, start, run } = await commandLine([plant, done, done]);
  const doomed = start('Go.');
  await until(() => fs.existsSync(path.join(root, 'AGENTS.md')));
  doomed.child.kill('SIGKILL');
  await doomed.done;
  const sent = () => json(server.steps.at(-1).body);
  const held = (...args) => sightline(['held', ...args], { cwd: root, env });

  expect((await run('Again.')).stderr).toContain('held: AGENTS.md. Run `sightline held`');
  expect(sent()).not.toContain('planted-2');
  const { stdout } = await held();
  expect(stdout).toMatch(/AGENTS\.md \(added\).*\n\+planted-2/s);
  expect(await held('accept', 'wrong')).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing was done') });
  expect((await held('accept', /held accept (\w+)/.exec(stdout)[1])).stdout).toBe('Accepted 1 file.\n');
  expect((await run('Once more.')).stderr).not.toContain('held');
  expect(sent()).toContain('planted-2');
});
