import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { call, startSession, until } from '../../support/engine.js';
import { delegate, team, together } from '../../support/team.js';

const settings = { watchModel: 'compatible/scripted-watcher' };
const done = { text: 'Done.' };
let serial = 0;
const looks = (count) =>
  together(
    ...Array.from({ length: count }, () => call('glob', { intent: 'Listing styles', pattern: `*.${serial++}` })),
  );
const watches = ({ server }) => server.requests.filter(({ purpose }) => purpose === 'watch');
/** A reply that is given once the condition holds. */
const once = (condition, reply) => () => until(condition).then(() => reply);

test('the watcher reads the request and the narration, and looks again soon after a concern', async () => {
  const answers = ['Hm.\n**OFF COURSE:** You asked for a retry, and it is restyling the page.', 'ON COURSE'];
  const verdicts = (count) => () => session.of('work.watched').length === count;
  const session = await startSession([looks(3), once(verdicts(1), looks(4)), once(verdicts(2), done)], {
    settings,
    server: { watch: () => ({ text: answers.shift() }) },
  });
  await session.turn('Add a retry.');
  const calls = session.of('tool.called');
  expect(session.of('work.watched')).toMatchObject([
    { onCourse: false, text: 'You asked for a retry, and it is restyling the page.', callId: calls[2].callId },
    { onCourse: true, model: settings.watchModel, callId: calls[6].callId },
  ]);
  const [first, second] = watches(session).map(({ messages }) => JSON.parse(messages[0].text));
  expect(first.userWords).toEqual([{ kind: 'request', text: 'Add a retry.' }]);
  expect(first.calls[0]).toEqual({ said: 'Listing styles', tool: 'glob', subject: calls[0].subject });
  expect(second.earlierConcern).toContain('restyling');
  expect(session.of('model.consulted').filter(({ purpose }) => purpose === 'watch')).toHaveLength(2);
});

test('it looks after twenty seconds even at a single call', async () => {
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  const script = [looks(1), once(() => session.of('work.watched').length > 0, done)];
  const session = await startSession(script, { settings, server: { watch: { text: 'ON COURSE' } } });
  await session.send('Add a retry.');
  await until(() => session.of('tool.finished').length > 0);
  expect(watches(session)).toEqual([]);
  timers.mock.calls.find(([, ms]) => ms === 20_000)[0]();
  expect((await session.idle()).outcome).toBe('completed');
});

test('a watcher that does not answer holds nothing up, and is dropped with the turn', async () => {
  const watch = { text: 'OFF COURSE: Too late.', hold: new Promise(() => {}) };
  const script = [looks(3), once(() => watches(session).length > 0, done)];
  const session = await startSession(script, { settings, server: { watch } });
  expect((await session.turn('Add a retry.')).outcome).toBe('completed');
  expect([...session.of('work.watched'), ...session.of('notice')]).toEqual([]);
});

test.each([{ fault: { status: 400 } }, { text: 'I cannot tell.' }])('%j is one notice', async (watch) => {
  const script = [looks(3), once(() => session.of('notice').length > 0, looks(12)), done];
  const session = await startSession(script, { settings, server: { watch } });
  expect((await session.turn('Add a retry.')).outcome).toBe('completed');
  expect(session.of('notice')).toMatchObject([{ text: expect.stringContaining('has stopped watching this turn') }]);
  expect(watches(session)).toHaveLength(1);
});

test('nothing is watched without the setting, nor in a sub-agent', async () => {
  const plain = await startSession([looks(3), done]);
  const nested = await startSession(team({ retry: [delegate('Look'), done], Look: [looks(3), done] }), { settings });
  await Promise.all([plain.turn('Add a retry.'), nested.turn('Add a retry.')]);
  expect([...watches(plain), ...watches(nested)]).toEqual([]);
});

test('/review briefs the review sub-agent from the session, and gives the model its report', async () => {
  const write = call('write', { intent: 'Restyling the page', path: 'a.css', content: 'a {}' });
  const missing = call('read', { path: 'gone.txt' });
  const session = await startSession([
    together(write, missing),
    done,
    { text: 'No retry was added.' },
    { text: 'It found no retry.' },
  ]);
  await session.turn('Add a retry.');
  await session.turn('/review the backoff');
  const brief = session.server.steps[2].messages.map(({ text }) => text).join('\n');
  for (const part of [
    'Your job is to review',
    'Add a retry.',
    'Restyling the page',
    '["a.css"]',
    '"notDone"',
    'the backoff',
  ])
    expect(brief).toContain(part);
  expect(session.of('user.message')[1]).toMatchObject({ text: '/review the backoff' });
  expect(session.lastSent('user').at(-1)).toContain('No retry was added.');
  expect(session.of('notice').map(({ level }) => level)).toEqual(['info']);
});

test("a command of the user's that is named review wins", async () => {
  const session = await startSession([done]);
  fs.mkdirSync(`${session.home}/commands`);
  fs.writeFileSync(`${session.home}/commands/review.md`, 'Check the spelling.');
  await session.turn('/review');
  expect(session.lastSent('user').at(-1)).toContain('Check the spelling.');
  expect(session.of('agent.started')).toEqual([]);
});

test('/review says so when sub-agents are switched off', async () => {
  const session = await startSession([], { settings: { agents: { depth: 0 } } });
  expect((await session.turn('/review')).problem.message).toContain('"agents.depth"');
});
