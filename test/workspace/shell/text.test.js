import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExitMark } from '../../../src/workspace/shell/exit-mark.ts';
import { ByteTail, endOf, startOf } from '../../../src/workspace/shell/text-ends.ts';

test('the exit mark is found, and no output lost, wherever the chunks break', () => {
  const output = fc.string({ unit: fc.constantFrom('a', '0', '\n', '\x1c') });
  fc.assert(
    fc.property(output, fc.nat(255), fc.infiniteStream(fc.integer({ min: 1, max: 25 })), (before, code, sizes) => {
      const mark = new ExitMark();
      const scans = [];
      for (let rest = `${before}${mark.text}${String(code).padStart(3, '0')}after`; rest !== ''; ) {
        const size = sizes.next().value;
        scans.push(mark.scan(rest.slice(0, size)));
        rest = rest.slice(size);
      }
      expect(scans.map((scan) => scan.output).join('')).toBe(`${before}after`);
      expect(scans.flatMap((scan) => scan.exitCode ?? [])).toEqual([code]);
    }),
  );
});

test('a cut never leaves part of a word', () => {
  const gaps = fc.array(fc.constantFrom(' ', '\n', '"'), { minLength: 20 });
  fc.assert(
    fc.property(gaps, fc.integer({ min: 12, max: 200 }), (between, most) => {
      const text = between.map((gap) => `token12345${gap}`).join('');
      for (const part of [startOf(text, most), endOf(text, most)]) {
        expect(part.length).toBeLessThanOrEqual(most);
        expect(part.replaceAll('token12345', '')).toMatch(/^[\s"]*$/);
      }
    }),
  );
});

test('a tail of bytes ends as the output did, and starts with a whole line', () => {
  const lines = fc.array(fc.constantFrom('one\n', '€€\n', '🙂a\n'), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(fc.array(lines), fc.integer({ min: 40, max: 200 }), (chunks, size) => {
      const tail = new ByteTail(size);
      for (const chunk of chunks) tail.add(chunk.join(''));
      const all = chunks.flat().join('');
      expect(tail.dropped).toBe(Buffer.byteLength(all) > size);
      expect(`\n${all}`.endsWith(`\n${tail.text}`)).toBe(true);
      expect(Buffer.byteLength(tail.text)).toBeGreaterThanOrEqual(tail.dropped ? size - 20 : Buffer.byteLength(all));
    }),
  );
});
