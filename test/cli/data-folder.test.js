// The commands that open no project leave the ledger, and the list of recent projects, as they find them.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sightline } from '../support/command.js';
import { call, startSession } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { cleanEnvironment, scratchFolder } from '../support/scratch.js';

const run = (command, home) =>
  sightline(command.split(' '), { cwd: scratchFolder(), env: cleanEnvironment({ SIGHTLINE_HOME: home }) });

test.each(['dialect openai/gpt-5', 'download'])('`%s` makes no data folder', async (command) => {
  const home = path.join(scratchFolder(), 'data');
  expect(await run(command, home)).toMatchObject({ code: 0, stderr: '' });
  expect(fs.existsSync(home)).toBe(false);
});

test.each([
  ['held', 0],
  ['dialect openai/gpt-5', 0],
  ['download', 0],
  ['stats', 1],
  ['export', 1],
  ['doctor', 1],
])('`%s` does not set a damaged ledger aside', async (command, code) => {
  const damaged = 'not a database'.repeat(100);
  const home = scratchFolder({ 'ledger.db': damaged }, 'data');
  expect(await run(command, home)).toMatchObject({ code });
  expect(fs.readFileSync(path.join(home, 'ledger.db'), 'utf8')).toBe(damaged);
  expect(fs.existsSync(path.join(home, 'damaged'))).toBe(false);
});

longTest('none of them marks its project as recently opened', async () => {
  const { home, root, client } = await startSession([]);
  await Promise.all(['held', 'stats --project .', 'export', 'doctor'].map((command) => run(command, home)));
  expect((await client.call('projects.recent', {})).map((project) => project.root)).toEqual([root]);
});

test('what they are answered is plain data', async () => {
  const session = await startSession([call('glob', { pattern: '*' }), { text: 'Done.' }]);
  await session.turn('Look');
  const input = { root: session.root, model: 'openai/gpt-5', name: 'Git', id: 'qwen3.5-4b' };
  for (const name of ['link.describe', 'insights.readAt', 'dialect.explainAt', 'doctor.check', 'local.locate']) {
    const answer = await session.call(name, input);
    expect(JSON.parse(JSON.stringify(answer))).toEqual(answer);
  }
});
