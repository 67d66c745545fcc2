// A window's previewed pages, one for each session, and the browser that they make for the project's engine.
import { reportProblem } from '../../platform/app-log.ts';
import { ignoreFailure } from '../../platform/workers.ts';
import type { Push } from '../../protocol/commands/index.ts';
import type { PageState } from '../../protocol/commands/preview-pane.ts';
import type { EngineLink } from '../../protocol/engine-link.ts';
import type { BrowserOrder } from '../../protocol/preview.ts';
import { Problem } from '../../protocol/problem.ts';
import type { PreviewPage } from './page.ts';
import type { PageNetwork } from './traffic.ts';

/** Each page is a process of its own. */
const mostPages = 6;

type SessionId = string | undefined;

interface PreviewWindow extends Pick<PageNetwork, 'forward'> {
  link: EngineLink;
  shownSession(): SessionId;
  tell(pages: PageState[]): void;
}

export class Previews {
  readonly #window: PreviewWindow;
  /** The one that was used last comes last. */
  readonly #pages = new Map<SessionId, PreviewPage>();
  readonly #actions = new Map<string, AbortController>();
  readonly #stopHearing: () => void;
  #telling?: NodeJS.Immediate;
  #isClosed = false;

  constructor(window: PreviewWindow) {
    this.#window = window;
    this.#stopHearing = window.link.onPush((push) => this.#hear(push));
    this.#offer();
  }

  get states(): PageState[] {
    return [...this.#pages].flatMap(([sessionId]) => {
      const page = this.find(sessionId);
      return page ? { ...page.state, sessionId } : [];
    });
  }

  find(sessionId: SessionId): PreviewPage | undefined {
    const page = this.#pages.get(sessionId);
    return page?.contents.isDestroyed() ? undefined : page;
  }

  /** Returns the session's page, and makes it if there is none. */
  async use(sessionId: SessionId): Promise<PreviewPage> {
    const { PreviewPage } = await import('./page.ts');
    if (this.#isClosed) throw new Problem('preview.closed', 'The window has closed.');
    const { link, forward } = this.#window;
    let page = this.find(sessionId);
    if (!page) {
      this.#makeRoom();
      const entry = () => [...this.#pages].find(([, one]) => one === made);
      const judge = (url: string) => link.call('preview.judge', { sessionId: entry()?.[0] ?? sessionId, url });
      const made: PreviewPage = new PreviewPage({ judge, forward }, () => this.#tell());
      // A page may close itself, and one that could not start is of no use.
      const drop = () => entry() && this.closePage(entry()?.[0]);
      made.contents.once('destroyed', drop);
      made.ready.catch(drop);
      page = made;
    }
    this.#pages.delete(sessionId);
    this.#pages.set(sessionId, page);
    return page;
  }

  async adopt(sessionId: string): Promise<void> {
    const page = this.find(undefined);
    if (!page || this.#pages.has(sessionId)) return;
    this.#pages.delete(undefined);
    this.#pages.set(sessionId, page);
    await this.#window.link.call('preview.adopt', { sessionId });
    this.#tell();
  }

  closePage(sessionId: SessionId): void {
    const page = this.#pages.get(sessionId);
    if (!this.#pages.delete(sessionId)) return;
    page?.close();
    this.#tell();
  }

  close(): void {
    this.#isClosed = true;
    this.#stopHearing();
    for (const action of this.#actions.values()) action.abort();
    for (const sessionId of this.#pages.keys()) this.closePage(sessionId);
  }

  /** A link that cannot answer is reported by whoever owns it. */
  #offer(): void {
    ignoreFailure(this.#window.link.call('preview.offer', {}));
  }

  #makeRoom(): void {
    const { states } = this;
    if (states.length < mostPages) return;
    const idle = states.find(({ sessionId, driven }) => !driven && sessionId !== this.#window.shownSession());
    if (!idle) throw new Problem('preview.full', `${mostPages} pages are in use. Try again when one has finished.`);
    this.closePage(idle.sessionId);
  }

  #hear(push: Push): void {
    if (push.channel === 'resync' || (push.channel === 'link' && push.status?.state === 'up')) this.#offer();
    if (push.channel === 'deleted') for (const sessionId of push.sessionIds) this.closePage(sessionId);
    if (push.channel === 'browser') this.#obey(push.order).catch((error) => reportProblem('preview', error));
  }

  async #obey(order: BrowserOrder): Promise<void> {
    const { sessionId } = order;
    if (order.type === 'close') return this.closePage(sessionId);
    const { id } = order;
    if (order.type === 'stop') {
      this.#actions.get(id)?.abort();
      return this.find(sessionId)?.contents.stop();
    }
    const stop = new AbortController();
    this.#actions.set(id, stop);
    const answer = await this.#act(order, stop.signal).catch((error) => ({
      fault: { code: 'failed' as const, cause: reportProblem('preview', error).message },
    }));
    this.#actions.delete(id);
    if (!stop.signal.aborted) await this.#window.link.call('preview.answer', { id, ...answer });
  }

  async #act({ sessionId, act: action }: Extract<BrowserOrder, { type: 'act' }>, signal: AbortSignal) {
    if (action.action !== 'open' && !this.find(sessionId)) return { fault: { code: 'no-page' as const } };
    const { act } = await import('./actions.ts');
    return signal.aborted ? {} : act(await this.use(sessionId), action, signal);
  }

  #tell(): void {
    this.#telling ??= setImmediate(() => {
      this.#telling = undefined;
      if (!this.#isClosed) this.#window.tell(this.states);
    });
  }
}
