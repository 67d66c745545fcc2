// Text is cut at a line, or else between words, because a secret that is cut in two is no longer recognised.

const longestWord = 2000;

export function startOf(text: string, most: number): string {
  if (text.length <= most) return text;
  const part = text.slice(0, most);
  const line = part.lastIndexOf('\n');
  if (line >= most / 2) return part.slice(0, line + 1);
  const word = part
    .slice(-longestWord)
    .split('')
    .reverse()
    .join('')
    .search(/[\s"']/);
  return part.slice(0, most - Math.max(word, 0));
}

export function endOf(text: string, most: number): string {
  if (text.length <= most) return text;
  const part = text.slice(-most);
  const line = part.indexOf('\n');
  return part.slice(1 + (line >= 0 && line < most / 2 ? line : part.slice(0, longestWord).search(/[\s"']/)));
}

/** Holds at least the last `size` characters added, and little more. */
export class Tail {
  #older = '';
  #newer = '';

  constructor(private readonly size: number) {}

  add(text: string): void {
    this.#newer += text;
    if (this.#newer.length > this.size) [this.#older, this.#newer] = [this.#newer, ''];
  }

  get text(): string {
    return endOf(this.#older + this.#newer, this.size);
  }
}

/** Holds the last `size` bytes added. Megabytes of strings would each be copied by the garbage collector. */
export class ByteTail {
  readonly #ring: Buffer;
  #added = 0;

  constructor(size: number) {
    this.#ring = Buffer.allocUnsafe(size);
  }

  add(text: string): void {
    const bytes = Buffer.from(text);
    for (let at = 0; at < bytes.length; ) {
      const copied = bytes.copy(this.#ring, this.#added % this.#ring.length, at);
      at += copied;
      this.#added += copied;
    }
  }

  get dropped(): boolean {
    return this.#added > this.#ring.length;
  }

  get text(): string {
    if (!this.dropped) return this.#ring.toString('utf8', 0, this.#added);
    const start = this.#added % this.#ring.length;
    const text = Buffer.concat([this.#ring.subarray(start), this.#ring.subarray(0, start)]).toString();
    // Up to three bytes at the start may be the rest of a character.
    return endOf(text, text.length - 3);
  }
}
