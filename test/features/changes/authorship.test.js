import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Authorship } from '../../../src/features/changes/authorship.ts';
import { hasOthersEdits } from '../../../src/features/changes/parts.ts';
import { contentOf, piecesOf } from '../../../src/features/changes/pieces.ts';

const pieces = (text) => piecesOf(text === undefined ? undefined : { mode: 0o100644, bytes: Buffer.from(text) });
const textOf = (file, side) => contentOf(file.side(side))?.bytes.toString();
const repeating = fc.array(fc.constantFrom('}\n', '\n', 'a\n', 'b\r\n', 'c'), { maxLength: 8 });

test("among lines that repeat, taking back all of the agent's changes gives the first bytes", () => {
  const version = fc.option(
    fc.oneof(repeating, repeating, fc.constant(['\0'])).map((lines) => lines.join('')),
    { nil: undefined },
  );
  const property = fc.property(fc.array(version, { minLength: 2, maxLength: 6 }), ([first, ...later]) => {
    const file = new Authorship(pieces(first));
    for (const [seq, text] of later.entries()) file.change(pieces(text), { type: 'agent', seq });
    expect([textOf(file, 'base'), textOf(file, 'left')]).toEqual([first, later.at(-1)]);
  });
  fc.assert(property, { numRuns: 1000 });
});

test("a change that would take a line of the user's with it is a conflict", () => {
  const step = fc.tuple(fc.boolean(), fc.nat(12), fc.nat(2), repeating);
  const property = fc.property(repeating, fc.array(step, { maxLength: 8 }), (first, steps) => {
    let lines = first;
    const file = new Authorship(pieces(lines.join('')));
    for (const [seq, [byUser, at, removed, added]] of steps.entries()) {
      lines = lines.toSpliced(at, removed, ...(byUser ? [`user ${seq}\n`] : added));
      file.change(pieces(lines.join('')), byUser ? { type: 'other' } : { type: 'agent', seq });
    }
    if (file.live.some(hasOthersEdits)) return;
    expect(textOf(file, 'left')).toBe(lines.join(''));
    for (const line of lines.filter((one) => one.startsWith('user'))) expect(textOf(file, 'base')).toContain(line);
  });
  fc.assert(property, { numRuns: 1000 });
});
