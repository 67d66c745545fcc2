// Follows the user's keys in a command's terminal, so that the model is not handed half an answer.

/** After this long without a key, the user is taken to have left the line as it is. */
const pauseMs = 15_000;

/** What a terminal sends by itself: its cursor's place, its abilities, its colours, and a change of focus. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: These are escape sequences.
const reports = /\x1b\[[?>]?[\d;]*(?:[RcnIOt]|\$y)|\x1b[\]P].*?(?:\x07|\x1b\\)/g;
/** Enter, Ctrl+C and Ctrl+D. */
const lineEnds = ['\r', '\n', '\x03', '\x04'];

export class Typing {
  /** How many lines the user has finished. */
  lines = 0;
  /** How many times the user has pressed a key or pasted. */
  strokes = 0;
  /** The last stroke did not finish a line. */
  unfinished = false;
  #pause?: NodeJS.Timeout;

  constructor(private readonly onChange: () => void) {}

  /** The user is in the middle of a line. */
  get active(): boolean {
    return this.#pause !== undefined;
  }

  /** A line counts as finished only once `written`, since until then the prompt that it answers still stands. */
  async add(data: string, written: Promise<void>): Promise<void> {
    const last = data.replace(reports, '').at(-1);
    if (!last) return;
    const stroke = ++this.strokes;
    this.unfinished = !lineEnds.includes(last);
    const began = !this.active;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#end(), pauseMs).unref();
    if (began) this.onChange();
    if (this.unfinished) return;
    await written;
    this.lines++;
    if (stroke === this.strokes) this.#end();
  }

  #end(): void {
    clearTimeout(this.#pause);
    this.#pause = undefined;
    this.onChange();
  }
}
