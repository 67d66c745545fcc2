/** Whether the end of the prose so far lies in a code fence, in inline code, or in reasoning sent as <think> text. */
export class Quoting {
  #fence = '';
  #line = '';
  #thinking = false;

  add(text: string): void {
    for (const character of text) {
      if (character === '\n') this.endLine();
      else this.#line += character;
      if (character === '>')
        this.#thinking = this.#thinking ? !this.#line.endsWith('</think>') : this.#line === '<think>';
    }
  }

  endLine(): void {
    const [, marks = '', rest = ''] = /^[\s>]*(?:[-*+] +|\d+\. +)?(`{3,}|~{3,})(.*)$/s.exec(this.#line) ?? [];
    if (!this.#fence) this.#fence = rest.includes('`') ? '' : marks;
    else if (marks.startsWith(this.#fence) && !rest.trim()) this.#fence = '';
    this.#line = '';
  }

  get isQuoted(): boolean {
    let open = '';
    for (const run of this.#line.match(/`+/g) ?? []) open = run === open ? '' : open || run;
    return Boolean(this.#fence || open || this.#thinking);
  }

  get inBlockQuote(): boolean {
    return /^\s*>/.test(this.#line);
  }
}
