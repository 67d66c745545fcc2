// What a terminal shows now. Output is only drawn when something needs it, and a flood is skipped to its end.
import { SerializeAddon } from '@xterm/addon-serialize/lib/addon-serialize.mjs';
import type { Terminal } from '@xterm/headless';
import { newEmulator, type Size, textOf } from './render.ts';
import { Tail } from './text-ends.ts';

const scrollback = 3000;
const mostUndrawn = 128_000;
/** Output is drawn this soon after an escape sequence, which may be a query that needs a reply. */
const drawDelayMs = 100;

export class Screen {
  #undrawn = new Tail(mostUndrawn);
  #emulator?: Promise<Terminal>;
  #timer?: NodeJS.Timeout;

  constructor(
    public size: Size,
    /** Gets the terminal's replies, such as the position of the cursor. */
    private readonly reply: (data: string) => void,
  ) {}

  add(data: string): void {
    this.#undrawn.add(data);
    if (data.includes('\x1b')) this.#timer ??= setTimeout(() => this.catchUp(), drawDelayMs);
  }

  catchUp(): Promise<void> {
    return this.#draw(() => {});
  }

  resize(size: Size): void {
    void this.#draw((emulator) => emulator.resize(size.cols, size.rows));
    this.size = size;
  }

  /** Bytes that draw all that was added before this call, and nothing added after it. */
  snapshot(linesAbove = scrollback): Promise<string> {
    return this.#draw((emulator) => {
      const serializer = new SerializeAddon();
      emulator.loadAddon(serializer);
      const bytes = serializer.serialize({ scrollback: linesAbove });
      serializer.dispose();
      return bytes;
    });
  }

  /** The picture of a program that has taken over the whole screen, if one has. */
  fullScreen(): Promise<string | undefined> {
    return this.#draw(({ buffer }) =>
      buffer.active.type === 'alternate' ? textOf(buffer.active).trimEnd() : undefined,
    );
  }

  dispose(): void {
    clearTimeout(this.#timer);
    void this.#emulator?.then((emulator) => emulator.dispose());
  }

  async #draw<Result>(look: (emulator: Terminal) => Result): Promise<Result> {
    const data = this.#undrawn.text;
    this.#undrawn = new Tail(mostUndrawn);
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#emulator ??= newEmulator(this.size, scrollback).then((emulator) => {
      emulator.onData(this.reply);
      return emulator;
    });
    const emulator = await this.#emulator;
    return new Promise((resolve) => emulator.write(data, () => resolve(look(emulator))));
  }
}
