// A file as far as a log shows it. Another agent's log has no checkpoints, only what was read, written and edited.
import { structuredPatch } from 'diff';
import type { Hunk } from '../../protocol/events/diff.ts';

/** A line is shared by all the versions that have it, so what a later hunk shows of it is known to the earlier ones. */
interface Line {
  text?: string;
}

/** A hunk that claims to start further down than this is not believed. */
const mostLines = 200_000;
const diffMilliseconds = 50;

const linesOf = (text: string) => text.replace(/\r?\n$/, '').split(/\r?\n/);

export class LoggedText {
  private constructor(
    /** Its lines are those of `head`, and then those of `original` from the line `rest` on. */
    private readonly head: Line[],
    private readonly original: Line[],
    private readonly rest: number,
    /** Every line of it is known. */
    readonly whole: boolean,
  ) {}

  static of(text: string): LoggedText {
    const lines = linesOf(text).map((line) => ({ text: line }));
    return new LoggedText([], lines, 0, true);
  }

  static unknown(): LoggedText {
    return new LoggedText([], [], 0, false);
  }

  get text(): string {
    return `${this.#lines.map(({ text = '' }) => text).join('\n')}\n`;
  }

  get #lines(): Line[] {
    return [...this.head, ...this.original.slice(this.rest)];
  }

  isComparableTo(other: LoggedText): boolean {
    return this.original === other.original || (this.whole && other.whole);
  }

  isSameAs(other: LoggedText): boolean {
    return this === other || (this.isComparableTo(other) && this.text === other.text);
  }

  /** Undefined when the hunks contradict what is known, because something that the log does not show has changed it. */
  patched(hunks: Pick<Hunk, 'oldStart' | 'lines'>[]): LoggedText | undefined {
    let version: LoggedText | undefined = this;
    for (const { oldStart, lines } of hunks.toReversed()) if (version) version = version.#patched(oldStart, lines);
    return version;
  }

  /** The file with another text, or itself if that is the text it has. */
  rewritten(text: string): LoggedText {
    const next = LoggedText.of(text);
    return this.isSameAs(next) ? this : next;
  }

  appended(text: string): LoggedText | undefined {
    const gap = this.whole ? [] : ['+'];
    return this.#patched(this.#lines.length + 1, [...gap, ...linesOf(text).map((line) => `+${line}`)]);
  }

  /** An edit that gives no line numbers. If no known line holds `old`, it is placed after the known ones. */
  replaced(old: string, next: string, everywhere = false): LoggedText | undefined {
    const { text } = this;
    const hunksTo = (from: string, to: string, context: number) =>
      structuredPatch('', '', from, to, '', '', { context, timeout: diffMilliseconds })?.hunks;
    if (old.trim() && text.includes(old)) {
      const hunks = hunksTo(text, everywhere ? text.replaceAll(old, () => next) : text.replace(old, () => next), 1);
      return hunks && this.patched(hunks);
    }
    const [hunk] = (!this.whole && hunksTo(`${old}\n`, `${next}\n`, mostLines)) || [];
    return hunk && this.#patched(this.#lines.length + 2, hunk.lines);
  }

  #patched(oldStart: number, rows: string[]): LoggedText | undefined {
    const start = Math.max(oldStart - 1, 0);
    const end = start + rows.filter((row) => !/^[+\\]/.test(row)).length;
    if (end > mostLines) return undefined;
    for (let length = this.#lines.length; length < end && !this.whole; length++) this.original.push({});
    const lines = this.#lines;
    const middle: Line[] = [];
    let at = start;
    for (const row of rows) {
      const text = row.slice(1).replace(/\r$/, '');
      if (row.startsWith('+')) middle.push({ text });
      if (/^[+\\]/.test(row)) continue;
      const line = lines[at++] ?? { text: '' };
      line.text ??= text;
      // Some agents show a tab as spaces.
      if (line.text.replace(/\s/g, '') !== text.replace(/\s/g, '')) return undefined;
      if (!row.startsWith('-')) middle.push(line);
    }
    const head = [...lines.slice(0, start), ...middle, ...lines.slice(end)];
    return new LoggedText(head, this.original, this.original.length, this.whole);
  }
}
