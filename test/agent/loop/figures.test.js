import { expect, test } from 'vitest';
import { addUsage, costText, noUsage, promptTokens } from '../../../src/protocol/events/models.ts';
import { InsightsFold } from '../../../src/protocol/views/insights.ts';
import { foldLive, nothingLive } from '../../../src/protocol/views/live.ts';
import { call, modelOn, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';

const never = new Promise(() => {});
const usage = { input: 1000, cacheRead: 0, cacheWrite: 0, output: 10 };

const liveIn = ({ pushes }) =>
  pushes.flatMap(({ channel, update }) => (channel === 'live' ? [update] : [])).reduce(foldLive, nothingLive);

function insightsOf({ events }) {
  const fold = new InsightsFold();
  for (const event of events) fold.add(event);
  return fold.rows()[0];
}

longTest('a request that stalls says so, and what it had cost is counted once, however it ends', async () => {
  const session = await startSession(
    [
      { text: 'Unsaid.', usage, hold: never, holdAt: 'start' },
      { text: 'Half an answer.', usage, hold: never },
      { text: 'Broken.', usage, fault: { cut: 'middle' } },
      { text: 'Whole.', usage },
    ],
    { wire: 'messages', settings: { stallSeconds: 6 } },
  );
  await session.send('One.');
  await until(() => liveIn(session).quietSince);
  await session.call('session.interrupt');
  expect(liveIn(session)).toEqual(nothingLive);
  expect(promptTokens(session.state.usage)).toBe(1000);
  expect(session.state.usage.cost).toBeGreaterThan(0);

  await session.send('Two.');
  await until(() => liveIn(session).parts.length > 0);
  await session.call('session.interrupt');
  expect(session.of('model.replied')).toMatchObject([{ stop: 'cut', usage: { input: 1000 } }]);

  await session.turn('Three.');
  expect(insightsOf(session)).toMatchObject({ requests: 4, usage: { input: 4000 } });
});

test('a sum that leaves out a model of unknown price says so, in whatever order it is added', () => {
  const priced = { ...usage, cost: 0.5 };
  for (const parts of [
    [priced, usage, usage],
    [usage, usage, priced],
    [usage, addUsage(usage, priced)],
  ]) {
    const sum = parts.reduce(addUsage, noUsage);
    expect([sum.unpriced, costText(sum, String)]).toEqual([2020, '0.5 + unknown']);
  }
  expect(costText([priced, noUsage].reduce(addUsage, noUsage), String)).toBe('0.5');
  expect(costText(usage, String)).toBeUndefined();
});

test('the figures follow hidden thinking, instruction files, a model with no price, and a rewind', async () => {
  const read = call('read', { path: 'a.txt' }, { reasoning: 'Hidden.' });
  const session = await startSession([read, { text: 'One.' }, call('glob', { pattern: '*' }), { text: 'Two.' }], {
    wire: 'messages',
    files: { 'a.txt': 'a\n' },
    settings: { budget: { cost: 5 } },
  });
  await session.turn('Read it.');
  expect(session.of('model.replied')[0].parts).toMatchObject([{ type: 'call' }]);
  expect(insightsOf(session).rates).toMatchObject({ strictText: 0, strictTextOrThinking: 1 });
  const { parts } = await session.call('context.read');
  expect(parts.instructions).toBe(0);
  expect(parts.notes).toBeGreaterThan(0);
  expect(session.of('notice')).toEqual([]);

  await session.configure({ model: modelOn(session.server, 'chat') });
  await session.turn('Go on.');
  expect(session.of('notice')).toMatchObject([{ text: expect.stringContaining('does not count a model') }]);
  expect(session.state.usage.unpriced).toBeGreaterThan(0);

  expect(session.state.contextOutdated).toBeUndefined();
  await session.call('rewind.apply', { seq: session.of('user.message')[1].seq, what: 'conversation' });
  expect(session.state.contextOutdated).toBe(true);
  session.server.add({ text: 'Three.' });
  await session.turn('Again.');
  expect(session.state.contextOutdated).toBeUndefined();
});
