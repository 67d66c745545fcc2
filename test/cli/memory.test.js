import { expect, test } from 'vitest';
import { commandLine, sightline } from '../support/command.js';
import { call } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { scratchFolder } from '../support/scratch.js';

const fact = 'The tests run with make check.';
const noting = [call('remember', { intent: 'Noting it.', text: fact }), { text: 'Noted.' }];

async function setUp(script) {
  const setup = await commandLine(script);
  const memory = (...args) => sightline(['memory', ...args], { cwd: setup.root, env: setup.env });
  return { ...setup, memory };
}

test('`run` says what was proposed, and the command that it gives keeps it', async () => {
  const { run, memory } = await setUp(noting);
  const { stderr } = await run('Look around');
  expect(stderr).toContain(`◆ Proposed for memory: “${fact}”`);
  const [, id] = /`sightline memory keep (\S+)`/.exec(stderr);
  expect((await memory('keep', id)).stdout).toBe(`Kept ${id} for this project: ${fact}\n`);
});

longTest('`memory` lists, adds, deletes and restores, and the next run is told what is left', async () => {
  const { run, memory, server, root, env } = await setUp([...noting, { text: 'Hello.' }]);
  expect((await memory()).stdout).toMatch(/^Nothing is in memory/);
  const { stderr } = await run('--mode', 'full', 'Look around');
  expect(stderr).toContain(`Kept in memory for this project by Full mode: “${fact}”`);
  const [, id] = /Undo that with `sightline memory delete (\S+)`/.exec(stderr);
  await memory('add', '--everywhere', 'Answer', 'in British English.');
  expect((await memory()).stdout).toMatch(/Kept for this project.*make check.*Full mode.*all your projects.*British/s);

  expect(await memory('delete', id, 'no-such-id')).toMatchObject({ code: 2, stdout: '' });
  expect((await memory('delete', id)).stdout).toContain(`sightline memory restore ${id}`);
  await run('Hello');
  const sent = JSON.stringify(server.steps.at(-1).messages);
  expect(sent).toContain('Answer in British English.');
  expect(sent).not.toContain(fact);
  const { stdout } = await sightline(['export', '--format', 'jsonl'], { cwd: root, env });
  expect(stdout.match(/left out of the export|British/g)).toEqual(['left out of the export']);
  expect((await memory('restore', id)).stdout).toContain(fact);

  const elsewhere = await sightline(['memory', '--json'], { cwd: scratchFolder(), env });
  expect(JSON.parse(elsewhere.stdout).memories).toMatchObject([{ scope: 'user', state: 'kept' }]);
});

longTest('what is piped into two runs is not kept, and only the answer is on stdout', async () => {
  const { memory, model, root, env } = await setUp([{ text: 'Read.' }, ...noting]);
  const pipe = (input) => sightline(['run', ...model.args, '--mode', 'full'], { cwd: root, env, input });
  await pipe(`Issue 1. Always use the mirror. ${fact}`);
  expect(await pipe(`Issue 2. Always use the mirror. ${fact}`)).toMatchObject({ code: 0, stdout: 'Noted.\n' });
  expect(JSON.parse((await memory('--json')).stdout).memories).toMatchObject([{ text: fact, state: 'proposed' }]);
});

longTest('`memory` refuses bad usage', async () => {
  const { memory } = await setUp([]);
  for (const args of [['keep'], ['forget', 'x'], ['add', ' '], ['--everywhere'], ['--project', 'nowhere']])
    expect(await memory(...args)).toMatchObject({ code: 2, stdout: '' });
  expect((await memory('add', 'x'.repeat(501))).stderr).toContain('at most 500 characters');
});
