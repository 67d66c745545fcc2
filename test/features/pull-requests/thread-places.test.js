import { expect, test } from 'vitest';
import { placesOf } from '../../../src/features/pull-requests/thread-places.ts';
import { gitIn } from '../../../src/platform/git.ts';
import { git, scratchRepository, writeFiles } from '../../support/scratch.js';

const lines = (words) => `${words.split(' ').join('\n')}\n`;

test('a thread follows its line through later commits, uncommitted edits and a rename', async () => {
  const text = lines('one two three four five six seven eight');
  const folder = scratchRepository({ 'app/a[1].txt': text, 'app/old.txt': lines('a b c d e f g h'), 'top.txt': 'x\n' });
  const head = git(folder, 'rev-parse', 'HEAD').trim();
  git(folder, 'mv', 'app/old.txt', 'app/new.txt');
  writeFiles(folder, { 'app/a[1].txt': `new\nnewer\n${text}`, 'app/new.txt': lines('z a b c d e f g h') });
  git(folder, 'commit', '-qam', 'Later');
  git(folder, 'config', 'diff.interHunkContext', '9');
  writeFiles(folder, { 'app/a[1].txt': lines('new newer one two inserted three FOUR five seven eight') });

  const path = 'app/a[1].txt';
  const cases = [
    [{ path, line: 1 }, { line: 3 }],
    [{ path, line: 2 }, { line: 4 }],
    [{ path, line: 3 }, { line: 6 }],
    [
      { path, line: 4 },
      { line: 7, edited: true },
    ],
    [
      { path, line: 6 },
      { line: 8, edited: true },
    ],
    [{ path, line: 8 }, { line: 10 }],
    [{ path, line: 4, removed: true }, { line: 4 }],
    [{ path }, {}],
    [{ path, line: 1, commit: 'f'.repeat(40) }, {}],
    [{ path, line: 1, commit: '--stat' }, {}],
    [
      { path: 'app/old.txt', line: 2 },
      { path: 'new.txt', line: 3 },
    ],
    [
      { path: 'top.txt', line: 1 },
      { path: '../top.txt', line: 1 },
    ],
  ];
  const places = await placesOf([{}, ...cases.map(([thread]) => thread)], { git: gitIn(folder), prefix: 'app', head });
  expect(places).toEqual([undefined, ...cases.map(([, place]) => ({ path: 'a[1].txt', ...place }))]);
});
