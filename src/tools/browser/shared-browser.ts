// The engine's end of the browser that a project's desktop windows offer. It passes actions on, and waits for answers.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { BrowserAction, BrowserOrder, PageFault, PageReport } from '../../protocol/preview.ts';
import type { Listener } from '../../workspace/shell/terminals.ts';
import { PageGate, type Surroundings } from './page-gate.ts';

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
  readonly #gates = new Map<string | undefined, PageGate>();
  readonly #shownIn = new Map<string, BrowserWindow>();
  readonly #waiting = new Map<string, { window: BrowserWindow; settle(answer: Answer): void }>();
  readonly #surroundings: Surroundings;
  /** By session, its page's structure as it was last read, cleared of secrets. */
  readonly structures = new Map<string, string>();

  constructor({ servers, isSightlines }: Surroundings) {
    super();
    this.setMaxListeners(0);
    const isOwn = ({ port }: Listener) => !isSightlines(new URL(`http://localhost:${port}`));
    this.#surroundings = { isSightlines, servers: async () => (await servers()).filter(isOwn) };
  }

  /** The project's own servers, newest first. */
  servers(): Promise<Listener[]> {
    return this.#surroundings.servers();
  }

  get isOffered(): boolean {
    return this.#windows.size > 0;
  }

  /** Returns the function that takes the offer back. */
  offer(window: BrowserWindow): () => void {
    this.#windows.add(window);
    return () => {
      this.#windows.delete(window);
      for (const [sessionId, shown] of this.#shownIn) {
        if (shown !== window) continue;
        this.#shownIn.delete(sessionId);
        this.structures.delete(sessionId);
      }
      for (const waiting of this.#waiting.values())
        if (waiting.window === window) waiting.settle({ fault: { code: 'window-closed' } });
    };
  }

  gateOf(sessionId: string | undefined): PageGate {
    const gate = this.#gates.get(sessionId) ?? new PageGate(this.#surroundings, () => this.emit('blocked'));
    this.#gates.set(sessionId, gate);
    return gate;
  }

  /** A page stays in the window in which it was first used. Rejects only when `signal` aborts. */
  act(sessionId: string, act: BrowserAction, signal: AbortSignal): Promise<Answer> {
    signal.throwIfAborted();
    const window = this.#shownIn.get(sessionId) ?? [...this.#windows].at(-1);
    if (!window) return Promise.resolve({ fault: { code: 'no-window' } });
    this.#shownIn.set(sessionId, window);
    const [id, gate] = [randomUUID(), this.gateOf(sessionId)];
    const { promise, resolve, reject } = Promise.withResolvers<Answer>();
    const giveUp = () => window.send({ type: 'stop', id, sessionId });
    const onAbort = () => {
      giveUp();
      reject(signal.reason);
    };
    let secondsLeft = answerSeconds;
    const clock = setInterval(() => {
      secondsLeft = gate.isAsking ? answerSeconds : secondsLeft - 1;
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

  /** The page that had no session becomes this one's, with what the user has allowed it. */
  adopt(sessionId: string): void {
    this.#gates.set(sessionId, this.gateOf(undefined));
    this.#gates.delete(undefined);
    this.emit('blocked');
  }

  closePage(sessionId: string): void {
    this.#shownIn.get(sessionId)?.send({ type: 'close', sessionId });
    this.#shownIn.delete(sessionId);
    this.#gates.delete(sessionId);
    this.structures.delete(sessionId);
  }
}
