import { expect, test } from 'vitest';
import { earnsTab, paneOf } from '../../renderer/state/terminal-tabs.ts';

const command = (id, rest) => ({ id, sessionId: 'one', startedAt: 0, state: 'running', ports: [], ...rest });
const left = { leftRunning: [{ terminalId: 'a' }] };

test.each([
  ['is within its call', false, {}, {}],
  ['asks for a password', true, { waitsFor: 'user' }, {}],
  ['has outlasted its call', true, {}, left],
  ['waits for the model’s answer', false, { waitsFor: 'anyone' }, left],
  ['is being answered', false, {}, { ...left, openCalls: [{ args: { id: 'a' } }] }],
  ['still reads keys after the turn', true, { waitsFor: 'anyone', ports: [4000] }, { ...left, turn: undefined }],
  ['has ended', false, { state: 'exited' }, left],
])('a command that %s earns a tab: %s', (_, earns, terminal, session) => {
  expect(earnsTab(command('a', terminal), { turn: {}, leftRunning: [], openCalls: [], ...session })).toBe(earns);
});

test.each([
  ['a command that runs on', 'running', {}, {}, true],
  ['one that the user put away', 'running', {}, { terminalsPutAway: ['a'] }, false],
  ['one that has ended', 'exited', {}, { terminalOpen: true }, false],
  ['one that ended as the user read it', 'exited', { attended: true }, {}, true],
  ['one that the user chose', 'exited', { picked: true }, { terminalOpen: true }, true],
])('the pane of %s', (_, state, use, choices, open) => {
  const tabs = { terminals: [command('a', { state }), command('quick')], surfaced: ['a'], selected: 'a', ...use };
  expect(paneOf(tabs, 'one', choices).open).toBe(open);
  expect(paneOf(tabs, 'another', choices).tabs).toEqual([]);
});
