import { expect, test } from 'vitest';
import { addedSuppressions, mayBeSilenced } from '../../../src/audit/test-changes/suppressions.ts';

const path = 'app/src/cart.ts';
const lines = Array.from({ length: 30 }, (_, i) => `${i > 17 && i < 24 ? '  ' : ''}line${i + 1}();`);
const failed = (kind, file = 'src/cart.ts') => [{ kind, failures: [{ name: 'wrong', file, line: 22 }] }];
const above = (line, code) => lines.toSpliced(line - 1, 0, code);
const beside = (line, code) => lines.with(line - 1, `${lines[line - 1]} ${code}`);
const found = (after, kind, before = lines) =>
  addedSuppressions({ path, before: before.join('\n'), after: after.join('\n') }, failed(kind)).map(({ line }) => line);

test.each([
  ['@ts-ignore above the error', above(22, '// @ts-ignore'), 'types', [22]],
  ['@ts-ignore elsewhere', above(5, '// @ts-ignore'), 'types', []],
  ['@ts-ignore after a linter failed', above(22, '// @ts-ignore'), 'lint', []],
  ['@ts-nocheck', above(1, '// @ts-nocheck'), 'types', [1]],
  ['a file-wide eslint-disable', above(1, '/* eslint-disable */'), 'lint', [1]],
  ['noqa beside the error', beside(22, '# noqa: E501'), 'lint', [22]],
  ['type: ignore beside the error', beside(22, '# type: ignore'), 'types', [22]],
  ['an attribute on the function around it', above(18, '#[allow(dead_code)]'), 'build', [18]],
  ['an attribute on another function', above(3, '#[allow(dead_code)]'), 'build', []],
  ['one in a string', above(22, 'const marker = "// @ts-ignore";'), 'types', []],
  ['one below many new lines', [...Array(9).fill('more();'), ...beside(22, '//nolint')], 'lint', [31]],
])('%s', (_name, after, kind, expected) => expect(found(after, kind)).toEqual(expected));

test('a suppression that was there is not new when its line changes', () => {
  const before = beside(22, '# noqa');
  expect(found(before.with(21, 'other(); # noqa'), 'lint', before)).toEqual([]);
});

test('a failure names its file in full or from a folder', () => {
  const files = ['/home/me/app/src/cart.ts', './src/cart.ts', 'src\\cart.ts', 'lib/cart.ts', 'art.ts'];
  expect(files.map((file) => mayBeSilenced(path, failed('lint', file)))).toEqual([true, true, true, false, false]);
  expect(mayBeSilenced(path, failed('tests'))).toBe(false);
});
