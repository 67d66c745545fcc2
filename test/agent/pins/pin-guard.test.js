import fs from 'node:fs';
import { expect, test } from 'vitest';
import { call, startSession, until } from '../../support/engine.js';
import { delegate, team, together } from '../../support/team.js';

const files = { 'js/helpers.js': 'one\n', 'js/app.js': 'one\n', 'test/app.test.js': 'one\n' };
const pin = "Don't touch js/helpers.js.";
const edit = (path, from = 'one', to = 'two') => call('edit', { path, old_string: from, new_string: to });
const write = (path) => call('write', { path, content: 'one\n' });
const shell = (command) => call('shell', { command });
const done = { text: 'Done.' };
const read = (session, name) => fs.readFileSync(session.file(name), 'utf8');
const statuses = (session) => session.of('tool.finished').map(({ status }) => status);

test('a call against a pin waits for the user, and Allow holds for that file until the turn ends', async () => {
  const script = [edit('js/app.js'), edit('js/helpers.js'), edit('js/helpers.js', 'two', 'three'), done];
  const session = await startSession([...script, edit('js/helpers.js', 'three', 'four'), done], { files });
  await session.send(`Fix the app. ${pin}`);
  const { request } = await session.approval();
  expect(read(session, 'js/helpers.js')).toBe('one\n');
  expect(request).toMatchObject({
    kind: 'edit',
    why: `You said: “${pin}”`,
    diffs: [{ path: 'js/helpers.js' }],
    pins: [{ text: pin, subjects: ['js/helpers.js'], rules: ['edit(js/helpers.js)'] }],
  });
  await session.decide({ verdict: 'allow' });
  await session.idle();
  expect(read(session, 'js/helpers.js')).toBe('three\n');

  await session.send('It is still broken.');
  await session.decide({ verdict: 'reject', reason: 'Wrap it instead.' });
  await session.idle();
  expect(read(session, 'js/helpers.js')).toBe('three\n');
  expect(session.lastSent('tool').at(-1)).toContain(`"${pin}"\nTheir reason: Wrap it instead.`);
});

test('one card serves the pin and the policy, and Enforce refuses this call and the next', async () => {
  const command = 'ls && sed -i s/one/two/ js/helpers.js';
  const session = await startSession([shell(command), edit('js/helpers.js'), done], { files, mode: 'ask' });
  await session.send(pin);
  const request = await session.decide({ verdict: 'reject', reason: '', enforce: true });
  await session.idle();
  expect(request.why).toBe(`You said: “${pin}” This command is not known to be read-only.`);
  expect(request.marks).toEqual([{ start: 6, end: command.length }]);
  expect(request.rules).toBeUndefined();
  expect(session.of('approval.requested')).toHaveLength(1);
  expect(session.of('tool.finished').map(({ outcome }) => outcome)).toEqual([
    'rejected: pin enforced',
    'denied by edit(js/helpers.js)',
  ]);
});

test('the review model is not asked to set a pin aside', async () => {
  const settings = { reviewModel: 'compatible/scripted-reviewer' };
  const server = { review: { text: 'ALLOW' } };
  const session = await startSession([shell('git update-ref refs/heads/copy HEAD'), done], { files, settings, server });
  await session.send('Never run `git update-ref`.');
  expect((await session.decide({ verdict: 'reject', reason: '' })).pins[0].subjects).toHaveLength(1);
  await session.idle();
  expect(session.server.requests.filter(({ purpose }) => purpose === 'review')).toEqual([]);
});

test.each([
  ['full mode', { mode: 'full' }],
  ['a run without a terminal', { attended: false }],
])('in %s the model gets the words back, and a repeat in a later step goes through', async (_, options) => {
  const both = together(edit('js/helpers.js'), edit('js/helpers.js', 'one', 'three'));
  const session = await startSession([both, edit('js/helpers.js'), done], { files, ...options });
  await session.turn(pin);
  expect(statuses(session)).toEqual(['denied', 'denied', 'ok']);
  expect(session.of('tool.finished')[0]).toMatchObject({
    outcome: `held by your pin “${pin}”`,
    output: expect.stringContaining(`"${pin}"`),
  });
  expect(session.of('approval.requested')).toEqual([]);
  expect(read(session, 'js/helpers.js')).toBe('two\n');
});

test('a command is held for the files that it would write, and for no others', async () => {
  const held = ['echo x >> js/helpers.js', 'rm -r js', 'mv js/helpers.js js/app.js', 'cd js && touch new.js'];
  const free = ['cat js/helpers.js', 'cp js/helpers.js /tmp/h.js', 'mkdir -p js/x', 'rm -f gone.js', 'touch js/app.js'];
  // In one reply, none of them counts as a repeat.
  const session = await startSession([together(...[...held, ...free].map(shell)), done], { files, attended: false });
  await session.turn('Only touch js/app.js.');
  expect(statuses(session)).toEqual([...held.map(() => 'denied'), ...free.map(() => 'ok')]);
});

test('a test that the agent has just written is not one of "the tests"', async () => {
  const script = [write('test/new.test.js'), edit('test/new.test.js'), edit('test/app.test.js'), done];
  const session = await startSession(script, { files, attended: false });
  await session.turn("Don't change the tests.");
  expect(statuses(session)).toEqual(['ok', 'ok', 'denied']);
});

test('an enforced "only touch" also refuses new files, which no rule lists', async () => {
  const script = [edit('js/helpers.js'), write('notes.md'), write('notes.md'), edit('js/app.js'), done];
  const session = await startSession(script, { files });
  await session.send('Only touch js/app.js.');
  const { pins } = await session.decide({ verdict: 'reject', reason: '', enforce: true });
  await session.idle();
  expect(pins[0].rules).toEqual(['edit(js/helpers.js)', 'edit(test/**)']);
  expect(statuses(session)).toEqual(['rejected', 'denied', 'denied', 'ok']);
});

test('a later message that asks for the very thing lifts the pin', async () => {
  const session = await startSession([done, edit('js/helpers.js'), done], { files, attended: false });
  await session.turn(pin);
  await session.turn('Go ahead and edit helpers.js.');
  expect(statuses(session)).toEqual(['ok']);
});

test('an approved plan ends "don\'t change anything yet"', async () => {
  const script = [call('propose_plan', { plan: 'Edit the app.' }), edit('js/app.js'), done];
  const session = await startSession(script, { files, mode: 'plan' });
  await session.send("Don't change anything yet.");
  await session.decide({ verdict: 'allow', mode: 'auto' });
  await session.idle();
  expect(statuses(session)).toEqual(['ok', 'ok']);
});

test("a sub-agent is held by its parent's pin, and Enforce there binds the parent", async () => {
  const script = team({
    'Fix the app': [delegate('Helper'), edit('js/helpers.js'), done],
    Helper: [edit('js/helpers.js'), done],
  });
  const session = await startSession(script, { files });
  await session.send(`Fix the app. ${pin}`);
  const [{ approval }] = await until(async () => {
    const waiting = await session.client.call('approvals.list', {});
    return waiting.length > 0 && waiting;
  });
  const { sessionId, approvalId } = approval;
  const decision = { verdict: 'reject', reason: '', enforce: true };
  await session.client.call('approval.resolve', { sessionId, approvalId, decision });
  await session.idle();
  expect(session.of('tool.finished').at(-1).outcome).toBe('denied by edit(js/helpers.js)');
});

test("the commands in the user's own slash command are not held", async () => {
  const session = await startSession([done, done], { files, mode: 'full' });
  fs.mkdirSync(`${session.home}/commands`);
  fs.writeFileSync(`${session.home}/commands/stamp.md`, 'Stamped: !`echo two > js/helpers.js`');
  await session.turn(pin);
  await session.turn('/stamp');
  expect(read(session, 'js/helpers.js')).toBe('two\n');
});
