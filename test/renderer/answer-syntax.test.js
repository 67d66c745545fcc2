import fc from 'fast-check';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import ReactMarkdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { describe, expect, test } from 'vitest';
import { findAlerts } from '../../renderer/markdown/alerts.tsx';
import { pathFromDocument } from '../../renderer/markdown/document-paths.ts';
import { fenceFormulas, inlineFormulas, readFormula } from '../../renderer/markdown/maths-syntax.ts';

const html = (text, remarkPlugins = [remarkGfm, inlineFormulas, findAlerts]) =>
  renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins }, fenceFormulas(text)));
const formulas = (text) =>
  [...html(text).matchAll(/class="language-math">(.*?)</gs)].map(([, source]) => source.replaceAll('&#x27;', "'"));

describe('maths', () => {
  test.each([
    ['It is $O(n \\log n)$, not $n^2$.', ['$O(n \\log n)$', '$n^2$']],
    ['$a_1 * b_1 * c$ and $x$', ['$a_1 * b_1 * c$', '$x$']],
    ["So $f'$ is $2x$", ["$f'$", '$2x$']],
    ['From \\( a_i \\) to \\[ b = 1 \\].', ['\\( a_i \\)', '\\[ b = 1 \\]']],
    ['$$ e^x $$', ['$$ e^x $$']],
    ['It costs $5, and $x$ more.', ['$x$']],
    ['| a |\n| - |\n| $x^2$ |', ['$x^2$']],
    ['$$\na\n=\n- b\n$$', ['a\n=\n- b\n']],
    ['1. Then\r\n   \\[\r\n   a\r\n   \\]\r\n', ['a\n']],
    ['- $$\n  y\n  - z\n  $$', ['y\n- z\n']],
    ['> $$\n> a\n> + b\n> $$\n>\n> \\[\n> c\n> \\]', ['a\n+ b\n', 'c\n']],
    ['> $$a \\\\\n> b$$', ['$$a \\\\ b$$']],
    ['\\[ x = 1 +\ny \\]', ['\\[ x = 1 + y \\]']],
    ['$$\na = 1\n$$.\n\nThen\n\n$$\nb\n$$', ['$$ a = 1 $$', 'b\n']],
    ['So $$\na = 1\n$$\n\nThen\n\n$$\nb\n$$', ['$$ a = 1 $$', 'b\n']],
    ['- ```sh\n  ls\n  ```\n\n$$\na\n- b\n$$', ['a\n- b\n']],
    ['Take $ x^2 $. Price: 5$ or 10$.', ['$ x^2 $']],
  ])('is found in %j', (text, expected) => expect(formulas(text)).toEqual(expected));

  test.each([
    'It costs $5 a month, or **$50** a year.',
    'From $5-$10, or 5$ and 10$.',
    'Set $HOME and $PATH, or $HOME/$USER, or $A:$B, or "$a" and "$b".',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: these are a shell's variables.
    'Use ${a}${b} or $(pwd)/$(id).',
    'The shell’s $$ is its id, and so is $$.',
    '$$\nis never closed.\n\n# A heading',
    'It is $5 with `$x` or `$y$`.',
    'An escaped \\$x$ and a note \\[1\\].',
    '```sh\n$$\necho $a$\n$$\n```',
    '> ```sql\n> $$\n> select 1\n> $$\n> ```',
    'Pay 5 $ or 10 $ now, in $. Or: 5$ later.',
  ])('is not found in %j', (text) => {
    expect(fenceFormulas(text)).toBe(text);
    expect(html(text)).toBe(html(text, [remarkGfm]));
  });

  test('loses no letter of any text', () => {
    const piece = fc.constantFrom('$', '$$', '\\(', '\\)', '\\[', '\\]', '\\', ' ', '\t', '\n', '*', '`', '^', 'Z');
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
        const text = pieces.join('');
        expect(html(text).split('Z')).toHaveLength(text.split('Z').length);
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test('says which marks ask for a line of their own', () => {
    expect(['$a$', '\\(a\\)', '$$a$$', '\\[a\\]'].map(readFormula)).toEqual(
      [false, false, true, true].map((display) => ({ tex: 'a', display })),
    );
  });
});

test.each([
  ['> [!NOTE]\n> Read **this**.', '<blockquote data-alert="Note"><p>Read <strong>this</strong>.</p></blockquote>'],
  ['> [!warning]  \r\n> Care.', '<blockquote data-alert="Warning"><p>Care.</p></blockquote>'],
  ['> [!TIP]\n>\n> One.', '<blockquote data-alert="Tip"><p>One.</p></blockquote>'],
  ['> [!OTHER]', '<blockquote><p>[!OTHER]</p></blockquote>'],
])('the quotation %j is read as GitHub reads it', (text, expected) => {
  expect(html(text).replaceAll('\n', '')).toBe(expected);
});

test.each([
  ['docs', 'images/a.png', 'docs/images/a.png'],
  ['docs', '../README.md#install', 'README.md'],
  ['docs', '/src/a.ts#L12', 'src/a.ts#L12'],
  ['.', './a.png?raw=true', 'a.png'],
  ['', '../../outside', '../../outside'],
  ['docs', '#heading', ''],
])('in a document of %j, %j leads to %j', (folder, link, path) => expect(pathFromDocument(folder, link)).toBe(path));
