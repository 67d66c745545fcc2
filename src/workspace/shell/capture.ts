// The output that the model has not been given yet, in bounded memory however much is printed.
import type { Report } from './channel.ts';
import { plainText, render, type Size } from './render.ts';
import { ByteTail, endOf, startOf } from './text-ends.ts';

/** These sizes are in characters, except that `keptEnd` counts bytes for the tail. */
const forModel = { head: 5000, tail: 11_000 };
const renderedEnd = 48_000;
const keptEnd = 4_000_000;
const pieceSize = 250_000;

function pieces(text: string): string[] {
  const all: string[] = [];
  for (let rest = text; rest !== ''; rest = rest.slice(all.at(-1)?.length)) all.push(startOf(rest, pieceSize));
  return all;
}

export class Capture {
  #head = '';
  #tail?: ByteTail;
  #bytes = 0;
  /** The unfinished last line of the previous report, usually a prompt, which what follows continues. */
  #carried = '';
  #copy: string[] = [];

  add(data: string): void {
    if (this.#head.length >= keptEnd) this.#tail ??= new ByteTail(keptEnd);
    if (this.#tail) this.#tail.add(data);
    else this.#head += data;
    this.#bytes += Buffer.byteLength(data);
  }

  /** `most` is in characters, for a model that can take less than usual. */
  async take(size: Size, most = Number.POSITIVE_INFINITY): Promise<Pick<Report, 'head' | 'cut'>> {
    if (this.#bytes === 0) return { head: '' };
    const [head, tail, bytes] = [this.#head, this.#tail?.text ?? '', this.#bytes];
    const dropped = this.#tail?.dropped ?? false;
    const raw = this.#carried + head + tail;
    const lastLine = raw.slice(raw.lastIndexOf('\n') + 1);
    this.#carried = lastLine.length < forModel.head ? lastLine : '';
    [this.#head, this.#tail, this.#bytes] = ['', undefined, 0];

    const share = Math.min(1, most / (forModel.head + forModel.tail));
    const shown = { head: Math.floor(forModel.head * share), tail: Math.floor(forModel.tail * share) };
    const whole = raw.length <= 2 * renderedEnd ? (await render(raw, size)).trimEnd() : undefined;
    if (whole !== undefined && whole.length <= shown.head + shown.tail) return { head: whole };
    const start = whole ?? (await render(startOf(raw, renderedEnd), size));
    const end = whole ?? (await render(endOf(raw, renderedEnd), size));
    this.#copy = dropped ? [...pieces(startOf(head, keptEnd - 1)), '\n[…]\n', ...pieces(tail)] : pieces(whole ?? raw);
    return {
      head: startOf(start, shown.head).trimEnd(),
      cut: { tail: endOf(end.trimEnd(), shown.tail), bytes, pieces: this.#copy.length, dropped },
    };
  }

  /** Renders the next output on the alternate screen, so that it vanishes when the program leaves that screen. */
  continueFullScreen(): void {
    this.#carried = '\x1b[?1049h';
  }

  nextPiece(): string {
    return plainText(this.#copy.shift() ?? '');
  }
}
