import { expect, test } from 'vitest';
import { matchFiles } from '../../../src/workspace/files/file-search.ts';
import { scratchFolder } from '../../support/scratch.js';

test('the best matches of a mention come first, wherever they stand in a long listing', async () => {
  const names = [...Array.from({ length: 2500 }, (_, i) => `m/c_a_r_t_${i}.js`), 'a/cart.js', 'z/cart.js'];
  const found = await matchFiles(scratchFolder(Object.fromEntries(names.map((name) => [name, '']))), 'cart.js');
  expect([found.slice(0, 2).sort(), found.length]).toEqual([['a/cart.js', 'z/cart.js'], 30]);
});
