import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import ReactMarkdown from 'react-markdown';
import { expect, test } from 'vitest';
import { underlining } from '../../renderer/markdown/underline.ts';

test.each([
  [
    'Done, and **all 41** tests pass.',
    '41** tests pass',
    '<strong>all <mark>41</mark></strong><mark> tests pass</mark>.',
  ],
  ['So `npm test` passes now.', 'test` passes', '<code>npm <mark>test</mark></code><mark> passes</mark> now.'],
  ['- 2 \\* 3 &lt; 7 🙂, and all\n  tests pass too', 'all\n  tests pass', '🙂, and <mark>all\ntests pass</mark> too'],
  ['See that tests pass? Yes: tests pass.', 'tests pass', 'See that tests pass? Yes: <mark>tests pass</mark>.'],
  ['```\ntests pass\n```', 'tests pass', '<code>tests pass\n</code>'],
  ['Nothing of the kind.', 'tests pass', '<p>Nothing of the kind.</p>'],
])('a slice of the source is marked in what is drawn: %j', (source, quote, drawn) => {
  const markdown = createElement(ReactMarkdown, { rehypePlugins: [underlining(source, [quote])] }, source);
  expect(renderToStaticMarkup(markdown)).toContain(drawn);
});
