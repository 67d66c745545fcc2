/** A text by lines. As with `split`, a text that ends in a newline has an empty last line. */
export class Lines {
  /** Without their endings. */
  readonly texts: string[];
  readonly #starts: number[] = [];

  constructor(readonly text: string) {
    this.texts = splitLines(text);
    for (let start = 0; this.#starts.length < this.texts.length; start = text.indexOf('\n', start) + 1) {
      this.#starts.push(start);
    }
  }

  get count(): number {
    return this.texts.length;
  }

  at(line: number): string {
    return this.texts[line] ?? '';
  }

  offset({ line, column }: Position): number {
    return (this.#starts[line] ?? this.text.length) + column;
  }

  /** The last line has no ending, so that of the line before it is returned. */
  ending(line: number): string {
    const next = this.#starts[Math.min(line + 1, this.count - 1)] ?? 0;
    return this.text[next - 2] === '\r' ? '\r\n' : '\n';
  }
}

export interface Position {
  line: number;
  column: number;
}

export interface Span {
  from: Position;
  to: Position;
}

export const splitLines = (text: string): string[] => text.split(/\r?\n/);

export const isBlank = (line: string): boolean => line.trim() === '';

export const indentOf = (line: string): string => line.slice(0, line.length - line.trimStart().length);

export const trailOf = (line: string): string => line.slice(line.trimEnd().length);

/** The part of each line that a span covers. */
export function piecesOf(lines: Lines, { from, to }: Span): string[] {
  return lines.texts
    .slice(from.line, to.line + 1)
    .map((text, i) => text.slice(i === 0 ? from.column : 0, from.line + i === to.line ? to.column : undefined));
}

/** In GBK and Shift JIS the second byte of a character can look like an ASCII letter or a backslash. */
export const insideCharacter = (text: string, at: number): boolean =>
  at > 0 && /^[\udc81-\udcfe][@-~]/u.test(text.slice(at - 1, at + 1)) && !/[\ud800-\udbff]/.test(text[at - 2] ?? '');
