import { expect, test } from 'vitest';
import { dependantsOf } from '../../src/language-servers/dependants.ts';
import { compareErrors } from '../../src/language-servers/new-errors.ts';
import { scratchFolder } from '../support/scratch.js';

/** Each line that starts with `bad` is an error. What follows a `#` is its message. */
function compare(files) {
  const errorsAt = (side) =>
    Object.entries(files).flatMap(([path, texts]) =>
      texts[side].split('\n').flatMap((line, at) => {
        const [text, message = 'Wrong.'] = line.split('#');
        return text.startsWith('bad') ? { path, line: at + 1, column: 1, code: 'E', message, text } : [];
      }),
    );
  const { added, gone } = compareErrors(errorsAt(0), errorsAt(1), new Map(Object.entries(files)));
  return [added, gone].map((errors) => errors.map(({ path, line }) => `${path}:${line}`).join());
}

test.each([
  ['a line that moved', { a: ['bad', 'x\ny\nbad'] }, ['', '']],
  ['a copy above an old error', { a: ['x\nbad\ny', 'bad\nx\nbad\ny'] }, ['a:1', '']],
  ['a copy below an old error', { a: ['x\nbad\ny', 'x\nbad\ny\nbad'] }, ['a:4', '']],
  ['an edit to the line of an old error', { a: ['bad one', 'bad two'] }, ['', '']],
  ['an old error in other words', { a: ['bad#Lacks x.', 'y\nbad#Lacks x and y.'] }, ['', '']],
  ['one error for another', { a: ['bad one#No x.', 'bad two#No y.'] }, ['a:1', 'a:1']],
  ['a renamed file', { a: ['bad', ''], b: ['', 'bad\nbad too#Other.'] }, ['b:2', '']],
])('%s', (_, files, expected) => expect(compare(files)).toEqual(expected));

test('a new field leads to those who name its type, importers first', async () => {
  const [before, after] = ['', '  tax: number;\n'].map((field) => `export interface Price {\n  net: 1;\n${field}}\n`);
  const root = scratchFolder({
    'money.ts': after,
    'a/through-barrel.ts': 'const one: Price = { net: 1 };',
    'b/importer.ts': "import type { Price } from '../money';",
    'c/unrelated.ts': 'export interface Other { net: number }',
  });
  const path = `${root}/money.ts`;
  const found = await dependantsOf([{ path, before, after }], root, (file) => file !== path, 40);
  expect(found.likeliest).toEqual([`${root}/b/importer.ts`, `${root}/a/through-barrel.ts`]);
});
