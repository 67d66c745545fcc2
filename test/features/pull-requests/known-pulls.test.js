import { expect, test } from 'vitest';
import { dropKeptText, hasText, KnownPulls } from '../../../src/features/pull-requests/known-pulls.ts';
import { filesHolding } from '../../support/files-holding.js';
import { scratchFolder } from '../../support/scratch.js';

function keep(home, root, url, body, readAt = Date.now()) {
  const known = new KnownPulls({ root, workdir: { home } });
  const pull = { url, title: body.slice(0, 20), state: 'open' };
  known.update(pull, () => ({ threads: [{ comments: [{ body }] }], readAt, sessions: ['own'] }));
  return known;
}

test("a forge's text goes from every project with its login, and when it is old", () => {
  const home = scratchFolder();
  dropKeptText(home);
  const known = keep(home, '/a', 'https://one.example/a/b/pull/1', 'signed out');
  keep(home, '/b', 'https://one.example/c/d/pull/1', 'signed out');
  keep(home, '/b', 'https://one.example.org/c/d/pull/1', 'another site');
  keep(home, '/c', 'https://two.example/c/d/pull/1', 'long ago', Date.now() - 31 * 86_400_000);
  dropKeptText(home, 'https://one.example');
  expect(['signed out', 'long ago', 'another site'].map((text) => filesHolding(home, text).length)).toEqual([0, 0, 1]);
  expect(known.all()).toMatchObject([{ sessions: ['own'] }]);
});

test('beyond a size, only the pull requests that were read last keep their text', () => {
  const home = scratchFolder();
  const [known] = [1, 2, 3].map((number) => keep(home, '/a', `https://one.example/${number}`, 'x'.repeat(1.1e6)));
  expect(known.all().map(hasText)).toEqual([true, true, false]);
});
