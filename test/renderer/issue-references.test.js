import { expect, test } from 'vitest';
import { referenceAtEnd, referencesIn } from '../../renderer/issues/references.ts';

test.each([
  ['Fix #42.', [42]],
  ['#42 and (#7), then #42 again', [42, 7]],
  ['Look at #333', [333]],
  ['Fixes #204811', [204811]],
  ['Make the color #333 or #fff or #123456 or #000 or #1a2b3c', []],
  ['# Heading\n## 2\ncolor: #42;', []],
  ['Do step #2 and option #3', []],
  ['#1  0x00007f in main\n#2  0x00007e in start', []],
  ['See `#42`, other/repo#43, &#44; and\n```\n#45\n```', []],
  ['#1 #2 #3 #4 #5 #6', []],
])('%j names the issues %j', (text, numbers) => expect(referencesIn(text)).toEqual(numbers));

test.each([
  ['#', ''],
  ['Fix #4', '4'],
  ['Fix #retry web', 'retry web'],
  ['#add', 'add'],
  ['Fix #42 ', undefined],
  ['# Heading', undefined],
  ['##', undefined],
  ['Use #fff', undefined],
  ['Use #a1b2c3 here', undefined],
  ['In C#', undefined],
  ['```\n#include', undefined],
])('%j searches for %j', (text, query) => expect(referenceAtEnd(text)?.query).toBe(query));
