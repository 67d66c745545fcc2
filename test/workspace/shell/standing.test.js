import { expect, test, vi } from 'vitest';
import { awaitsUser } from '../../../src/protocol/terminals.ts';
import { callStatusOf } from '../../../src/protocol/views/call-status.ts';
import { emptyTranscript, foldTranscript } from '../../../src/protocol/views/transcript.ts';
import { callsIn } from '../../../src/protocol/views/transcript-rows.ts';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { patiently } from './rig.js';

const done = { text: 'Done.' };
const lastId = (session) => session.of('terminal.opened').at(-1).terminalId;
const terminalsOf = ({ pushes }) => pushes.findLast(({ channel }) => channel === 'terminals').terminals;
const infoOf = (session) => terminalsOf(session).find(({ id }) => id === lastId(session));
const poll = (session, seconds) => () => call('shell_input', { id: lastId(session), wait_seconds: seconds });

/** What the rows say, with this process's terminals or, as after a restart, with none. */
const rowsOf = (session, terminals = []) =>
  foldTranscript(emptyTranscript, session.events)
    .rows.flatMap(callsIn)
    .map((entry) => Object.values(callStatusOf(entry, terminals, false)).join(': '));

test('the row and the model learn how a command ended, whoever ended it and whenever', async () => {
  const session = await startSession([], { mode: 'full' });
  const { server } = session;
  const told = () => session.lastSent('user').filter((text) => text.includes('no longer running'));
  async function turn(...replies) {
    server.add(...replies, done);
    await session.turn('Go on.');
    return { terminalId: lastId(session) };
  }

  const first = await turn(call('shell', { command: 'sleep 600', wait_seconds: 0 }));
  expect(rowsOf(session, terminalsOf(session))).toEqual(['still running: fine']);
  await session.call('terminal.close', first);
  expect(rowsOf(session)).toEqual(['stopped by the user: stopped']);

  const second = await turn(call('shell', { command: 'read; exit 3' }));
  expect(told()).toEqual([expect.stringContaining('(sleep 600): stopped by the user. Do not start it again')]);
  expect(rowsOf(session, terminalsOf(session)).at(-1)).toBe('waiting for input: waiting');
  expect([true, false].map((busy) => awaitsUser(infoOf(session), busy))).toEqual([false, true]);
  await session.call('terminal.write', { ...second, data: '\r' });
  await expect.poll(() => rowsOf(session).at(-1), patiently).toBe('exit 3: failed');

  server.add(call('shell', { command: 'sleep 601', wait_seconds: 600 }), done);
  await session.send('Wait for it.');
  await until(() => session.of('terminal.opened').length === 3);
  await session.call('terminal.close', { terminalId: lastId(session) });
  await session.idle();
  expect(told().at(-1)).toContain('(read; exit 3): exit 3. shell_input has the rest');
  expect(session.lastSent('tool').at(-1)).toContain('The user stopped this command');

  const stop = () => call('shell_input', { id: lastId(session), stop: true });
  await turn(call('shell', { command: 'sleep 602', wait_seconds: 0 }), stop);
  expect(rowsOf(session).slice(-2)).toEqual(['stopped: stopped', 'stopped: fine']);

  await turn(call('shell', { command: 'sleep 603 &' }));
  expect(told()).toHaveLength(2);
  await session.call('session.archive', { archived: true });
  expect(infoOf(session).state).toBe('exited');

  await turn(call('shell', { command: 'sleep 604', wait_seconds: 0 }));
  expect(told().at(-1)).toContain('(sleep 603 &): stopped.');
  await session.restart();
  expect(rowsOf(session).at(-1)).toBe('no longer running: fine');
  await turn(call('read', { path: '.env' }));
  expect(told().at(-1)).toContain('(sleep 604): an earlier run of Sightline');
  expect(session.of('tool.finished').at(-1).status).toBe('denied');
  expect(rowsOf(session).at(-1)).toMatch(/: failed$/);
  expect(session.state.leftRunning).toEqual([]);
});

longTest('a poll waits for the whole line that the user types, and returns after Enter', async () => {
  const session = await startSession([], { mode: 'full' });
  const command = 'read -p "Name? " name; read -p "Town? " town; echo "$name of $town"; sleep 600';
  session.server.add(call('shell', { command }), poll(session, 600), poll(session, 600), done);
  await session.send('Ask me.');
  const type = (data) => session.call('terminal.write', { terminalId: lastId(session), data });
  const leftToUser = (polls) =>
    until(() => session.of('tool.started').length === polls + 1 && infoOf(session).waitsFor === 'user');

  await leftToUser(1);
  for (const key of 'Sam') {
    const seen = session.pushes.length;
    await type(key);
    // The key stirs the command, which then waits again.
    await until(() => session.pushes.length >= seen + (key === 'S' ? 3 : 2));
    expect(infoOf(session).waitsFor).toBe('user');
  }
  await type('\r');
  await leftToUser(2);
  await type('Rome\r');
  await session.idle();
  expect(session.lastSent('tool').slice(1)).toEqual([
    expect.stringMatching(/^Name\? Sam\nTown\?\n\[May be waiting/),
    expect.stringMatching(/Sam of Rome\n\[Still running/),
  ]);
  expect(rowsOf(session, terminalsOf(session))).toEqual(Array(3).fill('still running: fine'));
});

test("the model's answer is not typed after the user's, and it hears of a line that they leave", async () => {
  const session = await startSession([], { mode: 'full' });
  const command = 'read -p "Keep it? " keep; read -p "Delete all? " all; echo "<$keep $all>"';
  const type = (data) => session.call('terminal.write', { terminalId: lastId(session), data });
  const answer = (text) => call('shell_input', { id: lastId(session), text });
  session.server.add(
    call('shell', { command }),
    async () => {
      await type('yes\r');
      return answer('y');
    },
    async () => {
      vi.useFakeTimers({ toFake: ['setTimeout'] });
      const typed = type('n');
      vi.runOnlyPendingTimers();
      vi.useRealTimers();
      await typed;
      return poll(session, 600)();
    },
    () => answer('o'),
    done,
  );
  await session.turn('Answer it.');
  expect(session.lastSent('tool').slice(1)).toEqual([
    expect.stringMatching(/^\[Your text was not typed.*Keep it\? yes\nDelete all\?\n\[May be waiting[^\n]*$/s),
    expect.stringMatching(/Delete all\? n\n.*without pressing Enter/s),
    expect.stringContaining('<yes no>'),
  ]);
});
