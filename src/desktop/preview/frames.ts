// The pictures that a page paints. The pane asks for each in turn, so one that is slow or hidden gets fewer.
import { EventEmitter, once } from 'node:events';
import type { NativeImage, WebContents } from 'electron';
import type { PageFrame } from '../../protocol/commands/preview-pane.ts';

const stillMs = 2000;
const frameRates = { inUse: 30, unwatched: 2 };

export class Frames {
  readonly #contents: WebContents;
  readonly #painted = new EventEmitter();
  #latest?: NativeImage;
  #number = 0;
  #users = 0;
  #slowing?: NodeJS.Timeout;

  constructor(contents: WebContents) {
    this.#contents = contents;
    contents.setFrameRate(frameRates.unwatched);
    contents.on('paint', (_event, _changed, image) => {
      if (image.isEmpty()) return;
      this.#latest = image;
      this.#number++;
      this.#painted.emit('frame');
    });
  }

  /** A page that nobody watches or drives paints seldom, so that an animation in it costs little. */
  async atFullRate<Result>(work: () => Promise<Result>): Promise<Result> {
    clearTimeout(this.#slowing);
    this.#users++;
    this.#setRate(frameRates.inUse);
    try {
      return await work();
    } finally {
      if (--this.#users === 0) this.#slowing = setTimeout(() => this.#setRate(frameRates.unwatched), stillMs).unref();
    }
  }

  after(number: number): Promise<PageFrame | undefined> {
    return this.atFullRate(async () => {
      if (number === this.#number || !this.#latest)
        await once(this.#painted, 'frame', { signal: AbortSignal.timeout(stillMs) }).catch(() => {});
      if (number === this.#number || !this.#latest) return undefined;
      return { number: this.#number, ...this.#latest.getSize(), pixels: this.#latest.toBitmap() };
    });
  }

  #setRate(rate: number): void {
    if (!this.#contents.isDestroyed() && this.#contents.getFrameRate() !== rate) this.#contents.setFrameRate(rate);
  }
}
