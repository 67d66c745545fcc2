import { expect, test } from 'vitest';
import { Repeats } from '../../../src/agent/calls/repeats.ts';

const result = (output, extra) => ({ status: 'ok', outcome: '', output, ...extra });

/** Plays one call for each letter, and returns the position of the first that would pause, or -1. */
function firstPause(letters, outputAt = () => 'same') {
  const repeats = new Repeats();
  return [...letters].findIndex((letter, index) => {
    if (repeats.wouldRepeat('shell', { command: letter })) return true;
    repeats.record('shell', { command: letter }, result(outputAt(index)));
    return false;
  });
}

test.each([
  ['aaa', 2],
  ['aabaa', -1],
  ['ababab', 5],
  ['xababab', 6],
  ['ababac', -1],
  ['abcabcabc', 8],
  ['aabaabaab', 8],
  ['abcdeabcdeabcde', 14],
  ['atbtctdtet', -1],
])('%s pauses at %i', (letters, position) => {
  expect(firstPause(letters)).toBe(position);
});

test('a cycle whose results change is progress, but a third identical call pauses regardless', () => {
  expect(firstPause('abababab', String)).toBe(-1);
  expect(firstPause('ababab', (index) => (index === 4 ? 'new' : 'same'))).toBe(-1);
  expect(firstPause('aaa', String)).toBe(2);
});

test('the order of arguments does not matter, and reset forgets', () => {
  const repeats = new Repeats();
  repeats.record('read', { path: 'a', limit: 1 }, result(''));
  repeats.record('read', { limit: 1, path: 'a' }, result(''));
  expect(repeats.wouldRepeat('read', { path: 'a', limit: 1 })).toBe('This is the third identical read call in a row.');
  repeats.reset();
  expect(repeats.wouldRepeat('read', { path: 'a', limit: 1 })).toBeUndefined();
});

test.each([
  ['polling a live command', { id: '1' }, true, false],
  ['polling a finished command', { id: '1' }, undefined, true],
  ['typing the same thing', { id: '1', text: 'y\n' }, true, true],
])('%s', (_, args, running, pauses) => {
  const repeats = new Repeats();
  for (let i = 0; i < 5; i++) repeats.record('shell_input', args, result('', { running }));
  expect(repeats.wouldRepeat('shell_input', args) !== undefined).toBe(pauses);
});
