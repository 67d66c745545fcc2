// The engine's end of the browser that a project's desktop windows offer. It passes actions on, and waits for answers.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { BrowserAction, BrowserOrder, PageFault, PageReport } from '../../protocol/preview.ts';
import { Page } from './page.ts';

export interface BrowserWindow {
  send(order: BrowserOrder): void;
}

export interface Answer {
  report?: PageReport;
  fault?: PageFault | { code: 'no-window' | 'window-closed' | 'no-answer'; cause?: undefined };
}

/** How long a window has for an action. Time spent waiting for the user does not count. */
export const answerSeconds = 45;

/** `blocked` says that what some page has been refused has changed. */
export class SharedBrowser extends EventEmitter<{ blocked: [] }> {
  /** The newest comes last. */
  readonly #windows = new Set<BrowserWindow>();
  readonly #pages = new Map<string | undefined, Page>();
  readonly #shownIn = new Map<string, BrowserWindow>();
  readonly #waiting = new Map<string, { window: BrowserWindow; settle(answer: Answer): void }>();

  get isOffered(): boolean {
    return this.#windows.size > 0;
  }

  /** Returns the function that takes the offer back. */
  offer(window: BrowserWindow): () => void {
    this.#windows.add(window);
    return () => {
      this.#windows.delete(window);
      for (const [sessionId, shown] of this.#shownIn) if (shown === window) this.#shownIn.delete(sessionId);
      for (const waiting of this.#waiting.values())
        if (waiting.window === window) waiting.settle({ fault: { code: 'window-closed' } });
    };
  }

  pageOf(sessionId: string | undefined): Page {
    const page = this.#pages.get(sessionId) ?? new Page(() => this.emit('blocked'));
    this.#pages.set(sessionId, page);
    return page;
  }

  /** A page stays in the window in which it was first used. Rejects only when `signal` aborts. */
  act(sessionId: string, act: BrowserAction, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const window = this.#shownIn.get(sessionId) ?? [...this.#windows].at(-1);
    if (!window) return Promise.resolve({ fault: { code: 'no-window' } });
    this.#shownIn.set(sessionId, window);
    const [id, page] = [randomUUID(), this.pageOf(sessionId)];
    const { promise, resolve, reject } = Promise.withResolvers<Answer>();
    const giveUp = () => window.send({ type: 'stop', id, sessionId });
    const onAbort = () => {
      giveUp();
      reject(signal.reason);
    };
    let secondsLeft = answerSeconds;
    const clock = setInterval(() => {
      secondsLeft = page.isAsking ? answerSeconds : secondsLeft - 1;
      if (secondsLeft > 0) return;
      giveUp();
      resolve({ fault: { code: 'no-answer' } });
    }, 1000);
    signal.addEventListener('abort', onAbort);
    this.#waiting.set(id, { window, settle: resolve });
    window.send({ type: 'act', id, sessionId, act });
    return promise.finally(() => {
      clearInterval(clock);
      signal.removeEventListener('abort', onAbort);
      this.#waiting.delete(id);
    });
  }

  /** An answer that comes too late, or from another window, is dropped. */
  answer(window: BrowserWindow | undefined, id: string, answer: Answer): void {
    const waiting = this.#waiting.get(id);
    if (waiting && waiting.window === window) waiting.settle(answer);
  }

  closePage(sessionId: string): void {
    this.#shownIn.get(sessionId)?.send({ type: 'close', sessionId });
    this.#shownIn.delete(sessionId);
    this.#pages.delete(sessionId);
  }
}
