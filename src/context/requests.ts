import { hash } from 'node:crypto';
import type { Blobs } from '../ledger/blobs.ts';
import { prompt } from '../platform/prompt-files.ts';
import type { Content, ImageRef, Message, ModelRequest } from '../protocol/events/conversation.ts';
import type { Conversation } from './conversation.ts';
import type { Entry } from './entries.ts';

export type RequestBody = Pick<ModelRequest, 'system' | 'tools' | 'encoding' | 'messages'>;

const chain = (previous: string, value: unknown) => hash('sha256', previous + JSON.stringify(value));

/** Turns a conversation into requests. While history only grows, only what is new is built and hashed. */
export class Requests {
  readonly #conversation: Conversation;
  readonly #blobs: Blobs;
  #built = { changedAt: -1, messages: [] as Message[], hash: '' };

  constructor(conversation: Conversation, blobs: Blobs) {
    this.#conversation = conversation;
    this.#blobs = blobs;
  }

  next(): { body: RequestBody; hash: string } {
    const { epoch, changedAt } = this.#conversation;
    const { system = '', tools = [], encoding = 'native', model } = epoch ?? {};
    if (this.#built.changedAt !== changedAt) {
      this.#built = { changedAt, messages: [], hash: chain('', [model, system, tools, encoding]) };
    }
    const built = this.#built;
    for (const entry of this.#conversation.settled().slice(built.messages.length)) {
      const message = this.#message(entry);
      built.messages.push(message);
      built.hash = chain(built.hash, message);
    }
    return { body: { system, tools, encoding, messages: [...built.messages] }, hash: built.hash };
  }

  #message(entry: Entry): Message {
    if (entry.role === 'assistant') {
      return { role: 'assistant', ...entry.reply, earlierEpoch: entry.seq < this.#conversation.changedAt };
    }
    if (entry.role === 'user') return { role: 'user', content: this.#content(entry.seq, entry) };
    const { callId, name, result } = entry;
    const content = this.#content(entry.seq, result ?? { text: prompt('calls', 'interrupted') });
    return { role: 'tool', callId, name, content, isError: result?.failed ?? true };
  }

  #content(seq: number, { text, images = [] }: { text: string; images?: ImageRef[] }): Content[] {
    const { epoch, imagesAfter } = this.#conversation;
    const shown = images.map(({ blob, mediaType }): Content => {
      const base64 = epoch?.vision && seq > imagesAfter ? this.#blobs.read(blob)?.toString('base64') : undefined;
      return base64 ? { type: 'image', mediaType, base64 } : { type: 'text', text: prompt('notes', 'image-left-out') };
    });
    return [{ type: 'text', text }, ...shown];
  }
}
