import { expect, test } from 'vitest';
import { indexMarks, treeRows } from '../../renderer/files/tree-rows.ts';
import { movedLines } from '../../renderer/viewer/moved-lines.ts';

test('marks go up to folders and down from them, and a deleted file keeps its row', () => {
  const listing = (...names) => ({
    entries: names.map((name) => (name.endsWith('/') ? { name: name.slice(0, -1), isFolder: true } : { name })),
  });
  const listings = new Map([
    ['', listing('new/', 'src/', 'tmp/', 'z')],
    ['new', { ...listing('a', 'a.log'), more: 2 }],
  ]);
  const marks = indexMarks([
    ['gone/a', 'deleted'],
    ['new', 'untracked'],
    ['new/a.log', 'ignored'],
    ['src/a', 'added'],
    ['src/deep/b', 'conflict'],
    ['tmp/a.log', 'ignored'],
  ]);
  const rows = treeRows(listings, new Set(['gone', 'new']), marks);
  expect(
    rows.map(({ level, name, mark, within }) => [level, name, within && 'holds', mark].filter(Boolean).join(' ')),
  ).toEqual([
    '1 gone holds deleted',
    '2 a deleted',
    '1 new untracked',
    '2 a untracked',
    '2 a.log ignored',
    '2 2 more entries not shown',
    '1 src holds conflict',
    '1 tmp',
    '1 z',
  ]);
});

test.each([
  ['abcd', 'xxabycd', [3, 4, 6, 7]],
  ['abcd', 'ad', [1, 2, 2, 2]],
  ['abcde', 'axye', [1, 2, 3, 3, 4]],
  ['abcd', 'a', [1, 1, 1, 1]],
])('the lines of %s are found again in %s', (before, after, numbers) => {
  const moved = movedLines([...before], [...after]);
  expect([...before].map((_, index) => moved(index + 1))).toEqual(numbers);
});
