// What has gone wrong on a page. The agent is told each thing once, and the user sees those of the document on show.
import { format } from 'node:util';
import type { PageState } from '../../protocol/commands/preview-pane.ts';
import { type PageReport, reportLimits } from '../../protocol/preview.ts';
import type { DevTools } from './devtools.ts';

interface RemoteValue {
  value?: unknown;
  description?: string;
  subtype?: string;
  preview?: { properties: { name: string; value?: string }[] };
}

const cut = (text: string) => text.slice(0, reportLimits.line);
const withFewFrames = (stack: string) => stack.split('\n').slice(0, 6).join('\n');

function plain({ value, description, subtype, preview }: RemoteValue): unknown {
  if (!preview || subtype) return value ?? (description && withFewFrames(description));
  return `{ ${preview.properties.map((property) => `${property.name}: ${property.value}`).join(', ')} }`;
}

/** The first errors are kept, since the later ones mostly follow from them. */
function add<Item>(list: Item[], item: Item): boolean {
  const isNew = list.length < reportLimits.lines && !list.some((old) => JSON.stringify(old) === JSON.stringify(item));
  if (isNew) list.push(item);
  return isNew;
}

export class PageLog {
  shown: string[] = [];
  notice: PageState['notice'];
  readonly #changed: () => void;
  #untold: Required<Pick<PageReport, 'errors' | 'failed' | 'notes'>> = { errors: [], failed: [], notes: [] };

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  listenTo(devtools: DevTools): void {
    devtools.on('Runtime.consoleAPICalled', ({ type, args }) => {
      if (type === 'error' || type === 'assert') this.#error(format(...args.map(plain)));
    });
    devtools.on('Runtime.exceptionThrown', ({ exceptionDetails: { text, exception, url, lineNumber } }) => {
      const thrown = `${text.replace(/^(Uncaught( \(in promise\))?).*/s, '$1')} ${exception ? plain(exception) : text}`;
      this.#error(url && !thrown.includes(url) ? `${thrown} (${url}:${lineNumber + 1})` : thrown);
    });
    devtools.on('Log.entryAdded', ({ entry: { level, source, text } }) => {
      if (level === 'error' && source !== 'network' && source !== 'intervention') this.#error(text);
    });
  }

  failed(url: string, why: string): void {
    add(this.#untold.failed, { url: cut(url), why: cut(why) });
    this.#show(`${why}: ${url}`);
  }

  note(text: string, asked?: boolean): void {
    add(this.#untold.notes, cut(text));
    this.notice = { text: cut(text), asked };
    this.#changed();
  }

  /** Returns what the agent has not been told yet. */
  take(): Pick<PageReport, 'errors' | 'failed' | 'notes'> {
    const untold = this.#untold;
    this.#untold = { errors: [], failed: [], notes: [] };
    return untold;
  }

  #error(text: string): void {
    add(this.#untold.errors, cut(text));
    this.#show(text);
  }

  #show(text: string): void {
    if (add(this.shown, cut(text))) this.#changed();
  }
}
