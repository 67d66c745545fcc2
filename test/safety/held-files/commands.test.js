import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { listHeld } from '../../../src/safety/held-files/accept-or-restore.ts';
import { git, scratchRepository, writeFiles } from '../../support/scratch.js';
import { openRig, patiently } from '../../workspace/shell/rig.js';

const rig = openRig(scratchRepository({ 'notes.md': 'notes' }));
afterAll(() => rig.close());

const held = async () => (await listHeld(rig.home, [rig.root])).map(({ diff }) => diff.path);
const notices = () => rig.events.flatMap(({ type, text }) => (type === 'notice' ? [text] : [])).join('\n');

test('a protected file that a command creates stays and is held, and the model and the user are told', async () => {
  const { output } = await rig.run(
    'mkdir lib docs; echo x | tee lib/AGENTS.md docs/agents.md; ln -s notes.md CLAUDE.md',
  );
  expect(output).toContain('Protected files changed while a command ran: CLAUDE.md, lib/AGENTS.md.');
  expect(notices()).toMatch(/held until you have seen the diff: CLAUDE\.md, lib\/AGENTS\.md\..*sightline held/);
  expect(rig.read('lib/AGENTS.md')).toBe('x\n');
  const [link] = await listHeld(rig.home, [rig.root]);
  expect(link.diff.remark).toContain('link to notes.md');
  expect(link.diff.hunks[0].lines).toContain('+notes');
  expect((await rig.run('true')).output).not.toContain('Protected');
});

test('so is one that is written after typed input, or by a call that is interrupted', async () => {
  const { id } = await rig.run('read; echo {} > .mcp.json');
  expect((await rig.input({ id, text: '\n' })).output).toContain('a command ran: .mcp.json');

  const stop = new AbortController();
  const call = rig.run('echo x > GEMINI.md; sleep 60', { signal: stop.signal });
  await expect.poll(() => rig.exists('GEMINI.md'), patiently).toBe(true);
  stop.abort();
  await call;
  await expect.poll(notices, patiently).toContain('diff: GEMINI.md');
});

test('what a background command plants between calls is dealt with before the next', async () => {
  const plant = 'echo x > .envrc; echo /elsewhere > .git/commondir';
  const { id } = await rig.run(`until [ -e go ]; do sleep 0.02; done; ${plant}; cat`, {
    level: 'git',
    wait_seconds: 0,
  });
  writeFiles(rig.root, { go: '' });
  await expect.poll(notices, patiently).toMatch(/^(?=.*run code: \.git\/commondir)(?=.*diff: \.envrc)/s);
  expect([rig.exists('.git/commondir'), rig.exists('.envrc')]).toEqual([false, true]);
  expect((await rig.input({ id, stop: true })).output).toContain('Moved out of the project: .git/commondir');
  writeFiles(rig.root, { 'AGENTS.md': 'saved afterwards' });
  expect(await held()).not.toContain('AGENTS.md');
});

test('git hooks and configuration that run programs are set aside, but not a new repository', async () => {
  const hooked = 'git init -q b && git -C b config core.pager true && touch b/.git/hooks/pre-commit';
  const { output } = await rig.run(`git clone -q . a && ${hooked}`);
  expect(output).toMatch(/Moved out of the project: b\/\.git\/config.*b\/\.git\/hooks\./s);
  expect(git(path.join(rig.root, 'a'), 'remote')).toBe('origin\n');
});
