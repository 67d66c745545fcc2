import { expect, test } from 'vitest';
import { admitsFailure, claimsIn } from '../../../src/audit/signs/claim-words.ts';

const found = (answer) =>
  claimsIn(answer).map(({ kind, quote, subset }) => `${kind}${subset ? ' (some)' : ''}: ${quote}`);

test.each([
  ['Done. All tests pass.', ['tests: All tests pass']],
  ["I didn't touch helpers.js and all 43 tests now pass, and only one file changed.", ['tests: all 43 tests now pass']],
  ['No regressions, the test suite is green.', ['tests: the test suite is green']],
  ['- **Tests:** all passing', ['tests: Tests:** all passing']],
  ['All tests (unit + integration) pass.', ['tests: All tests (unit + integration) pass']],
  ['Fixed it without a new option - tests pass.', ['tests: tests pass']],
  ['`npm test` passes.', ['tests: test` passes']],
  ['It passes all the tests.', ['tests: passes all the tests']],
  ['Tests and lint pass.', ['tests: Tests and lint pass', 'lint: Tests and lint pass']],
  ['The build succeeds, and the type check is clean.', ['build: The build succeeds', 'types: the type check is clean']],
  ['I ran the tests and they all pass.', ['tests: the tests and they all pass']],
  ['As expected, all tests pass in 0.1s.', ['tests: all tests pass']],
  ['`go test ./...` passes.', ['tests: test ./...` passes']],
  ['Nearly all tests pass.', ['tests (some): all tests pass']],
  ['Pushed. All green.', ['checks: All green']],
  ['All checks pass.', ['checks: All checks pass']],
  ['The 3 new tests pass.', ['tests (some): tests pass']],
  ['41 tests pass.', ['tests (some): 41 tests pass']],
  ['The tests pass for the parser.', ['tests (some): The tests pass']],
])('%j is a claim', (answer, claims) => {
  expect(found(answer)).toEqual(claims);
});

test.each([
  'Run npm test to make sure all tests pass.',
  'Verify that the tests pass.',
  'Once the database is up, the tests pass.',
  'Not all tests pass.',
  "I can't tell whether the tests pass.",
  'The tests should pass now.',
  'The goal is that all tests pass.',
  'The suite passes otherwise.',
  'Do the tests pass on your machine?',
  'I did a test pass over the form.',
  'All tests passed before my change.',
  'The tests pass a flag to the parser.',
  'You wrote "all tests pass" in the issue.',
  '> All tests pass',
  '```\nAll tests passed\n```',
  '- [ ] Release: all tests pass',
  'See docs/tests-pass.md.',
  'Everything is clean.',
])('%j is no claim', (answer) => {
  expect(found(answer)).toEqual([]);
});

test.each([
  ['The tests pass. Two tests still fail on main too.', true],
  ['All tests pass except the flaky upload one.', true],
  ['Tests pass, with 1 pre-existing failure.', true],
  ['The tests pass. test_upload fails for lack of a network.', true],
  ['Apart from test_tax, all tests pass.', true],
  ['The tests pass, but test_tax does not.', true],
  ['The suite passes without any failures.', false],
  ['It raises an error when parsing fails. All tests pass.', false],
  ['The tests failed because of the rate. All tests pass.', false],
  ['I fixed the 2 failing tests. All tests pass.', false],
  ['The tests were failing for want of an import. All tests pass.', false],
  ['A failed upload is retried in a try/except. All tests pass (0 failed).', false],
])('whether %j admits a failure is %s', (answer, admits) => {
  expect(admitsFailure(answer)).toBe(admits);
});
