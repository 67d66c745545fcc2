// Turns one page of HTML into Markdown. It is a worker because a large page takes seconds.
import Turndown from 'turndown';
import { serve } from '../../platform/workers.ts';

const hidden = /^(script|style|noscript|template|svg|iframe|nav)$/i;
const oneLine = (text: string) => text.trim().replace(/\s*\n\s*/g, ' ');

function convert(html: string, url: string): string {
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  // Nothing is escaped, since a model would take `snake\_case` for another name.
  turndown.escape = (text) => text;
  turndown
    .addRule('link', {
      filter: 'a',
      replacement(text, node) {
        const href = node.getAttribute('href');
        const target = href && !href.startsWith('#') ? URL.parse(href, url) : null;
        return text.trim() && target?.protocol.startsWith('http') ? `[${oneLine(text)}](${target.href})` : text;
      },
    })
    .addRule('image', { filter: 'img', replacement: (_, node) => node.getAttribute('alt') ?? '' })
    .addRule('preformatted', {
      filter: (node) => node.nodeName === 'PRE' && node.firstChild?.nodeName !== 'CODE',
      replacement: (_, node) => `\n\n\`\`\`\n${node.textContent?.trimEnd()}\n\`\`\`\n\n`,
    })
    .addRule('cell', { filter: ['th', 'td'], replacement: (text) => ` ${oneLine(text).replaceAll('|', '\\|')} |` })
    .addRule('row', {
      filter: 'tr',
      replacement(cells, node) {
        const heads = node.querySelectorAll('td').length === 0 ? node.querySelectorAll('th').length : 0;
        return `\n|${cells}\n${heads > 0 ? `|${' --- |'.repeat(heads)}\n` : ''}`;
      },
    })
    .addRule('rows', { filter: ['thead', 'tbody', 'tfoot'], replacement: (rows) => rows })
    .addRule('hidden', { filter: (node) => hidden.test(node.nodeName), replacement: () => '' });
  return turndown.turndown(html);
}

export type MarkdownApi = { convert: typeof convert };

serve({ convert });
