import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { settledBlocks } from '../../renderer/markdown/settled-blocks.ts';

const shapeOf = (text) =>
  JSON.parse(JSON.stringify(fromMarkdown(text).children, (key, value) => (key === 'position' ? undefined : value)));

const block = fc.constantFrom(
  'Some *words*\nin two lines.',
  '# A heading',
  '- one\n- two',
  '1. first\n\n   more of it\n\n2. second',
  '> quoted',
  '```ts\nconst a = 1;\n\nconst b = 2;\n```',
  '````md\n```\n\ninner\n```\n````',
  '- item\n\n  ```\n  code\n\n  more\n  ```',
  '~~~\n```\n\ntext\n~~~',
);

test('a stream that is cut into pieces reads as the whole does', () => {
  fc.assert(
    fc.property(fc.array(block, { minLength: 1, maxLength: 8 }), fc.nat(), (blocks, cut) => {
      const whole = blocks.join('\n\n');
      const text = whole.slice(0, 1 + (cut % whole.length));
      expect(settledBlocks(text).join('\n')).toBe(text);
      expect(settledBlocks(text).flatMap(shapeOf)).toEqual(shapeOf(text));
    }),
  );
});

test('each paragraph and fence is a piece of its own', () => {
  expect(settledBlocks('One\n\n```\na\n\nb\n```\n\nTwo')).toEqual(['One\n', '```\na\n\nb\n```\n', 'Two']);
});
