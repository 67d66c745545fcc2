// A reply while it streams, in the neutral form.
import { randomInt } from 'node:crypto';
import type { Reply, ReplyDelta, ReplyPart } from '../../protocol/events/conversation.ts';
import { noUsage, type Usage } from '../../protocol/events/models.ts';
import { expectReplyWithinLimit } from '../../protocol/limits.ts';
import { parseObject } from '../../protocol/text/parse-object.ts';

const idCharacters = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

export const newCallId = (): string =>
  Array.from({ length: 9 }, () => idCharacters[randomInt(idCharacters.length)]).join('');

/** `commentary` is the provider's own channel. `text` is commentary in a reply with calls, else the answer. */
export interface DraftText {
  type: 'reasoning' | 'commentary' | 'text';
  text: string;
}

export interface DraftCall {
  type: 'call';
  text: string;
  callId: string;
  name: string;
  freeform?: boolean;
  truncated?: boolean;
}

export class Draft {
  /** What the server has counted so far. It is charged even if the reply never ends. */
  usage: Usage = noUsage;
  readonly #pieces: (DraftText | DraftCall)[] = [];
  #length = 0;

  constructor(private readonly onDelta?: (delta: ReplyDelta) => void) {}

  text(type: DraftText['type']): DraftText {
    const piece = { type, text: '' };
    this.#pieces.push(piece);
    return piece;
  }

  call(name: string, freeform?: boolean): DraftCall {
    const piece: DraftCall = { type: 'call', text: '', callId: newCallId(), name, freeform };
    this.#pieces.push(piece);
    this.append(piece, '');
    return piece;
  }

  append(piece: DraftText | DraftCall, text: string): void {
    this.#length += text.length;
    expectReplyWithinLimit(this.#length);
    piece.text += text;
    const index = this.#pieces.indexOf(piece);
    if (piece.type === 'call') this.onDelta?.({ index, type: 'call', name: piece.name, text });
    else if (text) this.onDelta?.({ index, type: piece.type, text });
  }

  /** Blank text is left out. Calls in a refusal, or cut by the output limit, are marked so that they do not run. */
  parts(stop: Reply['stop']): ReplyPart[] {
    const calls = this.#pieces.filter((piece) => piece.type === 'call');
    return this.#pieces.flatMap((piece): ReplyPart | [] => {
      if (piece.type === 'call') {
        const { callId, name, text, freeform } = piece;
        const cutInto = stop === 'length' && piece === calls.at(-1) && !freeform && !parseObject(text);
        const truncated = piece.truncated || cutInto || stop === 'refusal';
        const input = text || (truncated || freeform ? '' : '{}');
        return { type: 'call', callId, name, input, ...(freeform && { freeform }), ...(truncated && { truncated }) };
      }
      const { type, text } = piece;
      if (!text.trim()) return [];
      if (type === 'reasoning') return { type, text };
      if (type === 'commentary') return { type, text, source: 'channel' };
      return calls.length > 0 ? { type: 'commentary', text, source: 'text' } : { type: 'answer', text };
    });
  }
}
