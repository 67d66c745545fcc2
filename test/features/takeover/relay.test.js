// Two engines on one data folder, which reach each other through their real sockets.
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { absence } from '../../../src/agent/calls/approvals.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { recordFile } from '../../../src/platform/engine-sockets.ts';
import { foldLive, nothingLive } from '../../../src/protocol/views/live.ts';
import { call, startSession, until } from '../../support/engine.js';
import { longTest, sample } from '../../support/length.js';
import { delegate, team } from '../../support/team.js';

const never = new Promise(() => {});
const done = { text: 'Done.' };
const write = call('write', { path: 'a.txt', content: 'new\n' });

/** A client of a second engine, subscribed to the runner's session. */
async function visit(runner, connection = {}) {
  const engine = new Engine(runner.home);
  onTestFinished(() => engine.close());
  const link = engine.connect({ root: runner.root, attended: true, name: 'the phone', ...connection });
  const visitor = { link, events: [], pushes: [], live: nothingLive };
  visitor.call = (name, input) => link.call(name, { sessionId: runner.id, ...input });
  visitor.of = (type) => visitor.events.filter((event) => event.type === type);
  link.onPush((push) => {
    visitor.pushes.push(push);
    if (push.channel === 'events') visitor.events.push(...push.events);
    if (push.channel === 'live') visitor.live = foldLive(visitor.live, push.update);
  });
  visitor.events.unshift(...(await visitor.call('session.subscribe', { after: 0, subAgents: true })).events);
  return visitor;
}

test('a turn that begins later is shown live, and is steered, renamed and pinned from the other engine', async () => {
  const hold = Promise.withResolvers();
  const runner = await startSession([{ text: 'So far', hold: hold.promise }, done]);
  const { model } = runner.config;
  const visitor = await visit(runner, { options: { model: model.name, baseUrl: 'http://127.0.0.1:9/v1' } });
  await runner.send('Go.');
  await until(() => visitor.live.parts[0]?.text === 'So far');
  expect(runner.state.turn.runner.engine).toBe(runner.engine.id);

  expect(await visitor.call('session.send', { text: 'Use tabs.', delivery: 'queue' })).toEqual({ joined: true });
  const { inputId } = visitor.of('input.queued').at(-1);
  await visitor.call('input.edit', { inputId, text: 'Use spaces.', delivery: 'interject' });
  await visitor.call('session.rename', { title: 'From afar' });
  await visitor.call('pin.add', { text: 'Keep the API.' });
  await visitor.call('session.configure', { config: { ...runner.config, mode: 'ask' } });
  hold.resolve();
  await runner.idle();
  expect(runner.lastSent('user').join()).toMatch(/Keep the API.*Use spaces/s);
  expect(runner.state).toMatchObject({ title: 'From afar', config: { mode: 'ask', model } });
  await until(() => visitor.of('turn.ended').length > 0);
  expect(visitor.events).toEqual(JSON.parse(JSON.stringify(runner.events)));
  expect(visitor.live.parts).toEqual([]);
});

test('the first answer wins, and the second is told whose it was', async () => {
  const runner = await startSession([write, done], { mode: 'ask' });
  const visitor = await visit(runner);
  await runner.send('Go.');
  const { approvalId } = await runner.approval();
  await visitor.call('approval.resolve', { approvalId, decision: { verdict: 'reject', reason: 'Not there.' } });
  const late = runner.call('approval.resolve', { approvalId, decision: { verdict: 'allow' } });
  await expect(late).rejects.toThrow('Rejected from the phone already');
  await runner.idle();
  expect(runner.of('approval.resolved')).toMatchObject([{ by: 'the phone' }]);
  expect(fs.existsSync(runner.file('a.txt'))).toBe(false);

  await runner.call('export.start', { root: runner.root, session: runner.id, format: 'markdown' });
  let text = '';
  for (let piece = await runner.call('export.next'); piece; piece = await runner.call('export.next')) text += piece;
  expect(text).toContain('Answered from the phone.');
});

test('an unattended turn asks while someone is attached, and rejects once the last of them has left', async () => {
  const before = absence.lookEveryMs;
  absence.lookEveryMs = 10;
  onTestFinished(() => Object.assign(absence, { lookEveryMs: before }));
  const again = call('write', { path: 'b.txt', content: 'new\n' });
  const runner = await startSession([write, again, write, done], { mode: 'ask', attended: false });
  await visit(runner, { attended: false });
  const visitor = await visit(runner);
  await runner.send('Go.');
  const { approvalId } = await runner.approval();
  await visitor.call('session.send', { text: 'Carefully.', delivery: 'interject' });
  await visitor.call('approval.resolve', { approvalId, decision: { verdict: 'allow' } });
  await until(() => runner.of('approval.requested').length === 2);
  visitor.link.close();
  await runner.idle();
  const verdicts = runner.of('approval.resolved').map(({ decision }) => decision.verdict);
  expect(verdicts.slice(0, 2)).toEqual(['allow', 'unattended']);
  expect(runner.of('epoch.started')).toHaveLength(1);
  expect(JSON.stringify(runner.server.steps[0].body)).not.toContain('Nobody is there to approve');
  expect(runner.lastSent('user').join()).toContain('Nobody is there to approve');
});

test('a sub-agent of the other engine is heard from its first event, and asks whoever watches its parent', async () => {
  const script = team({ 'Go.': [delegate('Write a.txt.'), done], 'Write a.txt.': [write, done] });
  const runner = await startSession(script, { mode: 'ask', attended: false });
  const visitor = await visit(runner);
  await runner.send('Go.');
  const { sessionId, approvalId } = await until(() => visitor.of('approval.requested')[0]);
  expect(sessionId).not.toBe(runner.id);
  await visitor.call('approval.resolve', { sessionId, approvalId, decision: { verdict: 'allow' } });
  await until(() => visitor.of('turn.ended').length === 2);
  const numbers = visitor.events.filter((event) => event.sessionId === sessionId).map(({ seq }) => seq);
  expect(numbers).toEqual(numbers.map((_, index) => index + 1));
  expect(fs.readFileSync(runner.file('a.txt'), 'utf8')).toBe('new\n');
});

test('a message that meets a turn as it is being stopped begins one of its own', async () => {
  const runner = await startSession([{ hold: never }, done]);
  const visitor = await visit(runner);
  await runner.send('Go.');
  await until(() => runner.server.steps.length === 1);
  const sent = visitor.call('session.send', { text: 'And this.', delivery: 'interject' });
  await runner.engine.close();
  expect(await sent).toEqual({ joined: false });
  await until(() => visitor.of('turn.ended').length === 2);
  expect(visitor.of('user.message').map(({ text }) => text)).toEqual(['Go.', 'And this.']);
  expect(visitor.of('turn.ended').map(({ outcome }) => outcome)).toEqual(['interrupted', 'completed']);
  await runner.connect();
});

test('a turn whose engine does not listen is named, and left alone', async () => {
  const runner = await startSession([{ hold: never }]);
  fs.rmSync(recordFile(runner.home, runner.engine.id));
  await runner.send('Go.');
  const visitor = await visit(runner);
  await expect(visitor.call('session.interrupt')).rejects.toThrow(
    /process \d+\) runs this turn, and cannot be reached/,
  );
  expect(runner.state.turn).toBeDefined();
  if (sample(false, true)) expect(await visitor.call('summary.read')).toMatchObject({ pins: [] });
});

longTest('the agent’s command in the other engine is listed, shown, typed into and stopped', async () => {
  const command = 'echo ready; read word; echo "got $word"; sleep 600';
  const runner = await startSession([call('shell', { command, background: true }), { hold: never }], { mode: 'full' });
  const visitor = await visit(runner);
  await runner.send('Go.');
  const listed = () => visitor.pushes.findLast(({ channel }) => channel === 'terminals')?.terminals[0];
  const { id: terminalId } = await until(listed);
  await until(() => runner.server.steps.length === 2);
  expect((await visitor.call('terminal.attach', { terminalId })).screen).toContain('ready');
  await visitor.call('terminal.write', { terminalId, data: 'this\r' });
  await until(() => visitor.pushes.some(({ data }) => data?.includes('got this')));
  await visitor.call('terminal.stop', { terminalId });
  expect(await visitor.call('terminals.list')).toMatchObject([{ state: 'exited', stoppedBy: 'user' }]);
});
