import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { commandLine } from '../../support/command.js';
import { call, startSession, until } from '../../support/engine.js';

const never = new Promise(() => {});

/** A window on the session that a `sightline run` is in the middle of answering. */
async function followRun(text) {
  const line = await commandLine([{ text, hold: never }]);
  const run = line.start('--json', 'Explain.');
  onTestFinished(() => run.child.kill('SIGKILL'));
  const home = line.env.SIGHTLINE_HOME;
  const copies = () => fs.globSync(`${home}/outputs/*/reply.streaming`);
  await until(() => copies().some((file) => fs.readFileSync(file, 'utf8').includes(text)));
  const window = await startSession([], { root: line.root, home });
  window.id = run.events()[0].sessionId;
  await window.restart();
  return { run, window, copies };
}

test('a kill is noticed, and the reply that was streaming is kept as one that was cut off', async () => {
  const { run, window, copies } = await followRun('The first half');
  run.child.kill('SIGKILL');
  expect(await window.idle()).toMatchObject({ outcome: 'interrupted' });
  expect(window.of('model.replied')).toMatchObject([{ stop: 'cut', parts: [{ text: 'The first half' }] }]);
  expect(window.of('notice').map(({ text }) => text)).toEqual([
    expect.stringContaining('was cut off'),
    expect.stringContaining('Sightline closed'),
  ]);
  expect(copies()).toEqual([]);

  window.server.add({ text: 'The rest.' });
  await window.configure(window.config);
  await window.turn('Go on.');
  expect(window.lastSent('assistant')).toEqual(['The first half']);
});

test("Stop ends another process's turn, and names that process when it does not answer", async () => {
  const { run, window } = await followRun('So far');
  const { runner } = window.state.turn;
  const name = `“sightline run” (process ${runner.pid})`;
  await expect(window.send('Me too.')).rejects.toThrow(name);
  const answer = { approvalId: 'any', decision: { verdict: 'allow' } };
  await expect(window.call('approval.resolve', answer)).rejects.toThrow(name);
  await window.call('session.interrupt', { onlyHere: true });

  process.kill(runner.pid, 'SIGSTOP');
  const unheard = window.call('session.interrupt').finally(() => process.kill(runner.pid, 'SIGCONT'));
  await expect(unheard).rejects.toThrow(`The turn was not stopped: ${name} runs it`);
  expect(window.state.turn).toBeDefined();

  await window.call('session.interrupt');
  expect(window.of('turn.ended')).toMatchObject([{ outcome: 'interrupted' }]);
  expect(window.of('notice')).toMatchObject([{ text: 'Stopped from another Sightline process.' }]);
  expect((await run.done).code).toBe(130);
  expect(fs.globSync(`${window.home}/locks/*.stop`)).toEqual([]);
});

test.each(['queue', 'interject'])(
  'a message from the window may ask, though it finds an unattended turn: %s',
  async (delivery) => {
    const { promise: hold, resolve: release } = Promise.withResolvers();
    const write = call('write', { path: 'a.txt', content: 'new\n' });
    const window = await startSession([{ text: 'Done alone.', hold }, write, { text: 'Written.' }], { mode: 'ask' });
    const script = window.engine.connect({ root: window.root, attended: false });
    await script.call('session.send', { sessionId: window.id, text: 'Work alone.', delivery: 'queue' });
    await until(() => window.server.steps.length > 0);
    await window.send('Write it.', delivery);
    release();
    await window.decide({ verdict: 'allow' });
    await window.idle();
    expect(fs.readFileSync(window.file('a.txt'), 'utf8')).toBe('new\n');
    expect(window.lastSent('user').join()).toMatch(/Nobody is there.*The user is there/s);
  },
);
