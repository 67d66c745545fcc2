import { expect, onTestFinished, test } from 'vitest';
import { readInsights } from '../../src/features/insights/handlers.ts';
import { Ledger } from '../../src/ledger/ledger.ts';
import { commandLine, sightline } from '../support/command.js';
import { call, startSession } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { scratchFolder } from '../support/scratch.js';

const files = { 'a.txt': 'one\n' };

longTest('`stats` reports what a real turn did', async () => {
  const script = [
    call('read', { path: 'a.txt' }, { text: 'Reading it first.' }),
    call('Edit', { intent: 'Changing it', file_path: 'a.txt', old_string: 'absent', new_string: 'two' }),
    call('teleport', {}),
    call('edit', { path: 'a.txt', old_string: 'one', new_string: 'two' }),
    { text: 'Done. All tests pass.' },
  ];
  const { run, root, env } = await commandLine(script, { files });
  expect((await run('Change it')).code).toBe(0);
  const stats = async (...args) => (await sightline(['stats', ...args], { cwd: root, env })).stdout;

  expect(JSON.parse(await stats('--json', '--project', '.'))).toMatchObject([
    {
      model: 'compatible/scripted-model',
      bySource: { channel: 0, text: 1, intent: 1, derived: 2 },
      malformedCalls: 1,
      repairedCalls: 1,
      warnings: { claim: 1, weakened: 0 },
      watching: { requests: 0 },
      rates: { strictText: 0.25, spokeFirst: 1, editFailure: 0.5, callsPerSentence: 2 },
    },
  ]);
  expect(await stats()).toMatch(
    /Warnings +1 claim\n.*Narration: derived +█{10}░{10} +50% +2 of 4\n.*Cost +price unknown/s,
  );
  expect(await stats('--project', scratchFolder())).toMatch(/^No model has been used in .* yet/);
});

test.each([[['--project', 'nowhere']], [['extra']], [['--yaml']]])('`stats` %j is bad usage', async (args) => {
  expect(await sightline(['stats', ...args], { cwd: scratchFolder() })).toMatchObject({ code: 2, stdout: '' });
});

test('a window reads its session, its project or everything', async () => {
  const script = () => [call('read', { path: 'a.txt' }), { text: 'Done.' }];
  const elsewhere = await startSession(script(), { files });
  const earlier = await startSession(script(), { files, home: elsewhere.home });
  const session = await startSession(script(), { root: earlier.root, home: elsewhere.home });
  for (const each of [elsewhere, earlier, session]) await each.turn('Read it');
  const calls = async (scope) =>
    (await session.call('insights.read', { scope })).reduce((sum, row) => sum + row.calls, 0);
  expect([await calls('session'), await calls('project'), await calls('everything')]).toEqual([1, 2, 3]);
  await expect(session.call('insights.read', { scope: 'session', sessionId: elsewhere.id })).rejects.toThrow(
    'no session',
  );
});

test('a long session is read whole, and other work goes on meanwhile', async () => {
  const ledger = new Ledger(scratchFolder());
  onTestFinished(() => ledger.close());
  const origin = { provider: 'a', model: 'b', wire: 'chat', host: 'c' };
  const usage = { input: 1, cacheRead: 0, cacheWrite: 0, output: 0 };
  const event = (_, index) => ({ type: 'model.consulted', sessionId: 's', seq: index + 1, at: 0, origin, usage });
  ledger.append(
    { id: 's', project: '/p', title: '', status: 'idle', updatedAt: 0 },
    Array.from({ length: 1000 }, event),
  );
  const order = [];
  const reading = readInsights(ledger, ['s']).finally(() => order.push('read'));
  setImmediate(() => order.push('other'));
  expect(await reading).toMatchObject([{ requests: 1000 }]);
  expect(order).toEqual(['other', 'read']);
});
