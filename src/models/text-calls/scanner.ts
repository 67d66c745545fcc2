// Finds <call tool="NAME">…</call> in a reply. It takes one character at a time, so chunking cannot change the result.
import { Quoting } from '../wires/quoting.ts';

export type Segment = { type: 'text'; text: string } | { type: 'call'; name: string; text: string; closed: boolean };

const opener = /^<call\s+(?:tool|name)\s*=\s*["']?([^"'\s>]+)["']?\s*>$/i;
const closer = '</call>';
const longestOpener = 200;
const inventedResult = /^<(?:result|tool_result|tool_response)[\s>]/i;
const tagStarts = ['<call ', '<result ', '<result>', '<tool_result', '<tool_response'];

const mayBecomeTag = (held: string): boolean =>
  held.length < longestOpener &&
  tagStarts.some((start) => start.startsWith(held.slice(0, start.length).toLowerCase())) &&
  !/[>\n]/.test(held);

export class CallScanner {
  readonly segments: Segment[] = [];
  readonly #quoting = new Quoting();
  /** Characters that may turn out to be a tag. */
  #held = '';
  /** Prose after a call. It is kept only if another call follows, since the model has not seen the result. */
  #trailing = '';
  /** Where in its arguments an open call is. A bare patch, which starts with an asterisk, has no JSON to follow. */
  #json: 'before' | 'structure' | 'string' | 'escape' | 'none' = 'before';
  #ended = false;

  /** `onText` is told of each addition to a segment, and of a call as soon as it opens. */
  constructor(private readonly onText: (segment: Segment, added: string) => void = () => {}) {}

  push(chunk: string): void {
    for (const character of chunk) {
      if (this.#ended) return;
      const last = this.segments.at(-1);
      if (last?.type === 'call' && !last.closed) this.#inCall(last, character);
      else this.#inProse(character);
    }
  }

  /** Gives up waiting for a tag to be completed. */
  finish(): void {
    if (this.segments.at(-1)?.type !== 'call') this.#say(this.#release());
  }

  #release(): string {
    const held = this.#held;
    this.#held = '';
    return held;
  }

  #append(segment: Segment, text: string): void {
    segment.text += text;
    this.onText(segment, text);
  }

  #open(segment: Segment, text: string): void {
    this.segments.push(segment);
    this.#append(segment, text);
  }

  #say(text: string): void {
    this.#quoting.add(text);
    const last = this.segments.at(-1);
    if (last?.type === 'call') this.#trailing += text;
    else if (last) this.#append(last, text);
    else if (text) this.#open({ type: 'text', text: '' }, text);
  }

  #inProse(character: string): void {
    if (character === '<' && this.#held) this.#say(this.#release());
    this.#held += character;
    if (mayBecomeTag(this.#held)) return;
    const text = this.#release();
    const name = opener.exec(text)?.[1];
    if (name && !this.#quoting.isQuoted) {
      if (this.#trailing.trim()) this.#open({ type: 'text', text: '' }, this.#trailing);
      this.#trailing = '';
      this.#json = 'before';
      this.#quoting.endLine();
      this.#open({ type: 'call', name, text: '', closed: false }, '');
    } else if (this.segments.at(-1)?.type === 'call' && inventedResult.test(text)) this.#ended = true;
    else this.#say(text);
  }

  #inCall(call: Segment & { type: 'call' }, character: string): void {
    if (this.#held && !closer.startsWith((this.#held + character).toLowerCase())) this.#append(call, this.#release());
    if (this.#held || (character === '<' && this.#json !== 'string' && this.#json !== 'escape')) {
      this.#held += character;
      call.closed = this.#held.length === closer.length;
      if (call.closed) this.#release();
      return;
    }
    this.#followJson(character);
    this.#append(call, character);
  }

  /** A closing tag inside a JSON string is part of a value. */
  #followJson(character: string): void {
    if (this.#json === 'before' && character.trim()) this.#json = character === '*' ? 'none' : 'structure';
    if (this.#json === 'escape') this.#json = 'string';
    else if (this.#json === 'string' && character === '\\') this.#json = 'escape';
    else if (this.#json === 'string' && character === '"') this.#json = 'structure';
    else if (this.#json === 'structure' && character === '"') this.#json = 'string';
  }
}
