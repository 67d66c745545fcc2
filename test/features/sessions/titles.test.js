import { expect, test } from 'vitest';
import { titleIn } from '../../../src/agent/session/title.ts';
import { startSession, until, wires } from '../../support/engine.js';

const done = { text: 'Done.' };
const named = { text: '"Fix the login redirect."' };
const asked = ({ server }) => server.requests.filter(({ purpose }) => purpose === 'title');

/** As the window does it. */
async function begin(script, title, options = {}) {
  const session = await startSession(script, { ...options, server: { title } });
  await session.send(options.text ?? 'why does login loop');
  return { session, titled: session.call('session.makeTitle') };
}

test.each(wires)('%s: a model names the session once, after the turn, from a bounded message', async (wire) => {
  const { promise: hold, resolve: release } = Promise.withResolvers();
  const text = `why does login loop\n${'log line\n'.repeat(3000)}`;
  const { session, titled } = await begin([{ ...done, hold }], named, { wire, text });
  await until(() => session.server.steps.length === 1);
  expect([session.state.title, asked(session)]).toEqual(['why does login loop', []]);
  release();
  await titled;
  await session.call('session.makeTitle');
  expect(session.state.title).toBe('Fix the login redirect');
  const [{ body }, ...more] = asked(session);
  expect(more).toEqual([]);
  expect(JSON.stringify(body).length).toBeLessThan(3500);
  expect(body.max_tokens ?? body.max_output_tokens ?? body.max_completion_tokens).toBe(200);
  expect(body.tools).toBeUndefined();
});

test('a title gives way to the next turn, and is asked for again after it', async () => {
  const replies = [{ fault: { stall: 'start' } }, named];
  const { session, titled } = await begin([done, done], () => replies.shift());
  await until(() => asked(session).length === 1);
  await session.turn('And logout?');
  await titled;
  expect(session.server.requests.map(({ purpose }) => purpose)).toEqual(['step', 'title', 'step', 'title']);
  expect(session.state.title).toBe('Fix the login redirect');
});

test("on a server of one's own it waits for other sessions too, and `titleModel` is the one asked", async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers();
  const settings = { titleModel: 'compatible/scripted-small' };
  const session = await startSession([{ ...done, hold }, done], { settings, server: { title: named } });
  const other = await session.client.call('session.create', { config: session.config });
  await session.call('session.send', { sessionId: other.id, text: 'A long job', delivery: 'queue' });
  await until(() => session.server.steps.length === 1);
  await session.send('why does login loop');
  const titled = session.call('session.makeTitle');
  await session.idle();
  // A round trip to the server, which a request for the title would not have been slower than.
  await fetch(`${session.server.url}/v1/models`, { headers: { authorization: `Bearer ${session.server.key}` } });
  expect(asked(session)).toEqual([]);
  release();
  await titled;
  expect(session.state.title).toBe('Fix the login redirect');
  expect(asked(session).map(({ body }) => body.model)).toEqual(['scripted-small']);
});

test.each([
  ['a rename', (session) => session.call('session.rename', { title: 'Mine' }), ['why does login loop', 'Mine']],
  ['closing', (session) => session.client.close(), ['why does login loop']],
  ['deleting', (session) => session.call('session.delete'), ['why does login loop']],
])('%s ends a request that is under way', async (_, act, titles) => {
  const { session, titled } = await begin([done], { fault: { stall: 'start' } });
  await until(() => asked(session).length === 1);
  await act(session);
  await titled;
  expect(session.of('session.titled').map(({ title }) => title)).toEqual(titles);
});

test.each([
  ['a refused request', { fault: { status: 400 } }, {}, 1],
  ['an answer that was cut off', { text: 'Fix the', stop: 'length' }, {}, 1],
  ['the setting', named, { titles: false }, 0],
])('after %s the first title stays, and nothing is said', async (_, reply, settings, requests) => {
  const { session, titled } = await begin([done], reply, { settings });
  await Promise.all([titled, session.idle()]);
  expect([session.state.title, session.of('notice'), asked(session).length]).toEqual([
    'why does login loop',
    [],
    requests,
  ]);
});

test.each([
  ['Title: **Speed up parse_args**', 'Speed up parse_args'],
  ['ログインの修正。', 'ログインの修正'],
  ['Rename "user" to "account"', 'Rename "user" to "account"'],
  ['I/O errors in the importer', 'I/O errors in the importer'],
  ["I'm sorry, I can't do that", undefined],
  ['Fix login\n\nThe cause is a redirect', undefined],
  ['{"title": "Fix login"}', undefined],
  ['Which file do you mean?', undefined],
  ['word '.repeat(11), undefined],
  ['', undefined],
])('the answer %j gives the title %j', (answer, title) => expect(titleIn(answer)).toBe(title));
