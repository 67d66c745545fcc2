import { z } from 'zod';
import { prompt } from '../platform/prompt-files.ts';
import { OnDemandWorker } from '../platform/workers.ts';
import { defineTool, roomIn } from './tool.ts';
import { type Download, download, failure, fetchAction, type Limits, webAddress } from './web/download.ts';
import type { MarkdownApi } from './web/markdown.entry.ts';

const limits: Limits = { bytes: 5_000_000, seconds: 30 };
const pageLength = 20_000;
const errorLength = 1000;
const textual = /^(text\/|$)|json|xml|javascript|yaml|toml/i;

function toMarkdown(html: string, url: URL, stop: AbortSignal): Promise<string> {
  const worker = new OnDemandWorker<MarkdownApi>('markdown', { resourceLimits: { maxOldGenerationSizeMb: 512 } });
  const signal = AbortSignal.any([stop, AbortSignal.timeout(limits.seconds * 1000)]);
  return worker
    .ask((markdown) => markdown.convert(html, url.href), signal)
    .catch(() => {
      stop.throwIfAborted();
      throw failure('tangled', 'cannot be read', { url });
    });
}

async function textOf({ url, contentType, bytes }: Download, signal: AbortSignal): Promise<string> {
  const isHtml = /html/i.test(contentType);
  const declared = `${contentType} ${isHtml ? bytes.toString('latin1', 0, 1024) : ''}`;
  const charset = /charset=["']?([\w-]+)/i.exec(declared)?.[1];
  let text: string;
  try {
    text = new TextDecoder(charset).decode(bytes);
  } catch {
    throw failure('not-text', 'not text', { url, type: `text in the unknown encoding ${charset}` });
  }
  return isHtml ? toMarkdown(text, url, signal) : text;
}

export const webFetchTool = defineTool({
  name: 'web_fetch',
  schema: z.object({ url: z.string(), offset: z.int().min(0).optional() }),
  access: 'none',
  prepare({ url: given, offset = 0 }, context) {
    const first = webAddress(given);
    return {
      action: fetchAction(first),
      async run() {
        const page = await download(first, limits, context);
        const { url, status, contentType, cut } = page;
        const isText = textual.test(contentType);
        const text = isText ? await textOf(page, context.signal) : '';
        if (status >= 400) throw failure('status', `HTTP ${status}`, { url, status, text: text.slice(0, errorLength) });
        if (!isText) throw failure('not-text', 'not text', { url, type: contentType });
        const total = text.length;
        if (offset > 0 && offset >= total) throw failure('past-end', 'past the end', { offset, total });
        const end = Math.min(offset + Math.min(pageLength, roomIn(context)), total);
        const values = { url, text: text.slice(offset, end).toWellFormed(), total, next: end < total && end, cut };
        const output = prompt('tools/web_fetch', text.trim() ? 'page' : 'empty', values);
        return { status: 'ok', output, outcome: `${(end - offset).toLocaleString('en')} characters` };
      },
    };
  },
});
