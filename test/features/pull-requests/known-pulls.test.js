import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { dropKeptText, hasText, KnownPulls } from '../../../src/features/pull-requests/known-pulls.ts';
import { claim, refresh } from '../../../src/features/pull-requests/reading.ts';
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

const pull = { url: 'https://one.example/1', branch: 'fix', state: 'open' };
const onBranch = () => ({ name: 'fix', project: { root: '/a', workdir: { home: scratchFolder() } } });

test('the first reading of a pull request that was opened elsewhere has its checks and comments', async () => {
  const forge = { pullRequestOf: () => sleep(5, pull), checks: () => ['check'], threads: () => ['thread'] };
  expect(await refresh(onBranch(), forge)).toMatchObject({ checks: ['check'], threads: ['thread'] });
});

test('a reading that began before a pull request was opened does not forget it, and a later one does', async () => {
  const branch = onBranch();
  const known = new KnownPulls(branch.project);
  await refresh(branch, { pullRequestOf: () => void claim(branch, pull, { readAt: Date.now() }) });
  expect(known.all()).toHaveLength(1);
  await sleep(5);
  await refresh(branch, { pullRequestOf() {} });
  expect(known.all()).toEqual([]);
});
