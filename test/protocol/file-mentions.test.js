import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileMentions, wholeMention } from '../../src/protocol/text/mentions.ts';

test.each([
  ['It is in src/a.ts.', 'src/a.ts', undefined, 'src/a.ts'],
  ['at run (/app/src/a.ts:12:3)', '/app/src/a.ts', 12, '/app/src/a.ts:12:3'],
  ['a.ts:12-20 does it', 'a.ts', 12, 'a.ts:12-20'],
  ['src/a.ts(7,30): error TS2550', 'src/a.ts', 7, 'src/a.ts(7,30)'],
  ['  File "app/größe.py", line 9, in main', 'app/größe.py', 9, 'app/größe.py'],
  ['./bin/run#L4', './bin/run', 4, './bin/run#L4'],
  ['a.ts:0', 'a.ts', undefined, 'a.ts:0'],
])('%s', (text, path, line, linked) => {
  const found = fileMentions(text).map(({ start, end, ...place }) => ({ ...place, linked: text.slice(start, end) }));
  expect(found).toEqual([{ path, line, linked }]);
});

test('words and numbers are not paths', () => expect(fileMentions('Done. It took 1.5 s... a / b')).toEqual([]));

test('a whole text may hold spaces and brackets', () =>
  expect(wholeMention('app/[id]/my page.tsx:4')).toMatchObject({ path: 'app/[id]/my page.tsx', line: 4 }));

test('mentions never overlap, so linking them loses no text', () => {
  const piece = fc.constantFrom('a', '.', '/', ':', '1', ' ', '#L', '(', ',', ')', '", line ');
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 40 }), (text) => {
      const edges = [0, ...fileMentions(text).flatMap(({ start, end }) => [start, end]), text.length];
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    }),
  );
});
