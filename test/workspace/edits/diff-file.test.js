import { expect, test } from 'vitest';
import { diffFile } from '../../../src/workspace/edits/diff-file.ts';

const lines = (count, word) => Array.from({ length: count }, (_, i) => `${word} ${i}\n`).join('');
const diff = (...sides) => diffFile('f', ...sides.map((side) => side && Buffer.from(side)));

test('a change of line ending or final newline shows', async () => {
  const { hunks } = await diff('a\r\nb\n', 'a\nb');
  expect(hunks[0].lines).toEqual(['-a\r', '-b', '+a', '+b', '\\ No newline at end of file']);
});

test('one change in a large file is one hunk', async () => {
  const text = lines(50_000, 'line');
  const { hunks } = await diff(text, text.replace('line 40000', 'changed'));
  expect(hunks).toMatchObject([{ oldStart: 39_998, oldLines: 7, newLines: 7 }]);
});

test('a long diff is cut but counted in full', async () => {
  const result = await diff(lines(60_000, 'line'), undefined);
  expect(result).toMatchObject({ change: 'deleted', removed: 60_000, remark: expect.stringContaining('left out') });
  expect(result.hunks[0].lines.length).toBeLessThan(40_000);
});

test('what cannot be compared says why', async () => {
  expect(await diff('a', 'a\0')).toMatchObject({ hunks: [], remark: 'Binary file.' });
  expect((await diff('a', '\ufeffa')).remark).toContain('byte-order mark');
  expect((await diff(undefined, Buffer.alloc(17 * 1024 * 1024, 'a'))).remark).toContain('too large');
});
