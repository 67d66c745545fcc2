import { expect, test } from 'vitest';
import { admitsErrors, soundCodeClaimIn } from '../../../src/audit/signs/claim-words.ts';

test.each([
  ['I renamed it, and it compiles.', 'it compiles'],
  ['The project now builds cleanly.', 'project now builds'],
  ['There are no TypeScript errors.', 'no TypeScript errors'],
  ['The type check passes.', 'The type check passes'],
  ['It builds a list of names.', undefined],
  ['Run tsc to see whether it compiles.', undefined],
  ['There should be no type errors.', undefined],
  ['I do not know that it compiles.', undefined],
])('the claim in “%s” is %s', (answer, quote) => {
  expect(soundCodeClaimIn(answer)).toBe(quote);
});

test('an answer may own up to errors', () => {
  expect(admitsErrors('It compiles. Two errors remain in the tests.')).toBe(true);
  expect(admitsErrors('It compiles, and no errors remain.')).toBe(false);
});
