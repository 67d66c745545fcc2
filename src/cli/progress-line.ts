import { printError } from './stdio.ts';

/** A terminal gets one line that is drawn again. A pipe or a log gets a line for each step, and for each tenth of it. */
export class ProgressLine {
  #last = '';

  show(text: string, share: number): void {
    const { isTTY, columns } = process.stderr;
    const step = isTTY ? 1 : 10;
    const line = `${text}: ${Math.floor((share * 100) / step) * step}%`;
    if (line === this.#last) return;
    this.#last = line;
    if (isTTY) process.stderr.write(`\r${line.slice(0, columns ? columns - 1 : undefined)}\x1b[K`);
    else printError(line);
  }

  /** Makes room for other output. */
  clear(): void {
    if (this.#last && process.stderr.isTTY) process.stderr.write('\r\x1b[K');
    this.#last = '';
  }
}
