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
  ['See points #2, #3 and #4', []],
  ['It dies in #0 #1', []],
  ['Fix #42:\n#0 /var/www/cart.php(12): total()\n#1 /var/www/index.php(3): show()\n#2 {main}', [42]],
  ['Please fix:\n#5 [2/3] RUN npm ci\n#5 0.412 npm error\n#6 CANCELED', []],
])('%j names the issues %j', (text, numbers) => expect(referencesIn(text).named).toEqual(numbers));

test('only a number that is called an issue can hold a message back', () =>
  expect(referencesIn('I prefer #2, so fix #41 and #42 as in #7').surely).toEqual([41, 42]));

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
  ['See point #2', undefined],
  ['```\n#include', undefined],
])('%j searches for %j', (text, query) => expect(referenceAtEnd(text)?.query).toBe(query));
