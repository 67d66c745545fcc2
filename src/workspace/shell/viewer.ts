import type { Screen } from './screen.ts';

const frameMs = 16;
const redrawMs = 400;
const mostUnconfirmed = 128_000;

/**
 * One window's view of a terminal. A window that falls behind is sent nothing until it catches up, then a redraw.
 * While output floods in, the redraw leaves out the scrollback, which would be gone before it was read.
 */
export class Viewer {
  #batch = '';
  #unconfirmed = 0;
  /** How much it has not been sent since the last redraw. */
  #missed = 0;
  #state: 'drawing' | 'live' | 'behind' | 'closed' = 'drawing';
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly screen: Screen,
    private readonly send: (data: string, reset: boolean) => void,
  ) {}

  /** The screen so far. All that is added from now on follows it. */
  async open(): Promise<string> {
    this.#state = 'drawing';
    const picture = await this.screen.snapshot();
    if (this.#state === 'drawing') this.#state = 'live';
    this.#schedule();
    return picture;
  }

  add(data: string): void {
    if (this.#state === 'behind') {
      this.#missed += data.length;
      return;
    }
    this.#batch += data;
    if (this.#unconfirmed + this.#batch.length > mostUnconfirmed) [this.#state, this.#batch] = ['behind', ''];
    this.#schedule();
  }

  ack(length: number): void {
    this.#unconfirmed = Math.max(0, this.#unconfirmed - length);
    this.#schedule();
  }

  close(): void {
    this.#state = 'closed';
    clearTimeout(this.#timer);
  }

  #schedule(): void {
    const live = this.#state === 'live' && this.#batch !== '';
    if (!live && !(this.#state === 'behind' && this.#unconfirmed === 0)) return;
    this.#timer ??= setTimeout(() => this.#flush(), live ? frameMs : redrawMs);
  }

  async #flush(): Promise<void> {
    if (this.#state === 'live') {
      this.#push(this.#batch, false);
      this.#batch = '';
    } else if (this.#unconfirmed === 0) {
      const flooding = this.#missed > mostUnconfirmed;
      this.#missed = 0;
      this.#push(await (flooding ? this.screen.snapshot(0) : this.open()), true);
    }
    this.#timer = undefined;
    this.#schedule();
  }

  #push(data: string, reset: boolean): void {
    if (this.#state === 'closed') return;
    this.#unconfirmed += data.length;
    this.send(data, reset);
  }
}
