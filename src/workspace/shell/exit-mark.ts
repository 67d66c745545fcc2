import { randomBytes } from 'node:crypto';

const codeLength = 3;

/** Finds a command's exit mark and code in its output, wherever the chunks happen to break. */
export class ExitMark {
  /** Starts with a control character that programs do not print, so real output is never held back. */
  readonly text = `\x1c${randomBytes(8).toString('hex')}`;
  #held = '';

  /** Returns the output without the mark, and the exit code once the mark is complete. */
  scan(chunk: string): { output: string; exitCode?: number } {
    const data = this.#held + chunk;
    const at = data.indexOf(this.text);
    const end = at + this.text.length + codeLength;
    if (at >= 0 && end <= data.length) {
      this.#held = '';
      return { output: data.slice(0, at) + data.slice(end), exitCode: Number(data.slice(end - codeLength, end)) };
    }
    const last = data.slice(-this.text.length);
    const start = last.lastIndexOf('\x1c');
    const partial = start >= 0 && this.text.startsWith(last.slice(start)) ? last.slice(start) : '';
    this.#held = at >= 0 ? data.slice(at) : partial;
    return { output: data.slice(0, data.length - this.#held.length) };
  }
}
