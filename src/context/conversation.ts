import type { Blobs } from '../ledger/blobs.ts';
import { type Content, callsOf, type ImageRef, type Message } from '../protocol/conversation.ts';
import type { EventOf, SessionEvent } from '../protocol/events.ts';
import { prompt } from '../workspace/prompt-files.ts';

type Entry =
  | { role: 'user'; seq: number; text: string }
  | { role: 'assistant'; seq: number; reply: EventOf<'model.replied'> }
  | { role: 'tool'; seq: number; callId: string; name: string; result?: EventOf<'tool.finished'> };

/** The fold from a session's events to what its model is sent. */
export class Conversation {
  /** The content hash of each file as the model last saw it. */
  readonly seen = new Map<string, string>();
  /** The last value that the model was told for each topic. */
  readonly told = new Map<string, string | undefined>();
  /** Every message of the user's. */
  readonly userWords: string[] = [];
  readonly #blobs: Blobs;
  readonly #entries: Entry[] = [];
  /** The messages of the first entries. They change only when an epoch starts. */
  #messages: Message[] = [];
  #epoch?: EventOf<'epoch.started'>;
  #imagesFrom = 0;

  constructor(blobs: Blobs) {
    this.#blobs = blobs;
  }

  add(event: SessionEvent): void {
    const { seq } = event;
    switch (event.type) {
      case 'epoch.started':
        this.#epoch = event;
        if (event.dropImages) this.#imagesFrom = seq;
        this.#messages = [];
        break;
      case 'note.added':
        this.told.set(event.topic, event.value);
        this.#entries.push({ role: 'user', seq, text: event.text });
        break;
      case 'user.message':
        this.userWords.push(event.text);
        this.#entries.push({ role: 'user', seq, text: event.text });
        break;
      case 'model.replied':
        // Each call gets its place at once, so results stand in call order and none can be missing.
        this.#entries.push(
          { role: 'assistant', seq, reply: event },
          ...callsOf(event.parts).map(({ callId, name }) => ({ role: 'tool' as const, seq, callId, name })),
        );
        break;
      case 'tool.finished': {
        const entry = this.#entries.findLast((other) => other.role === 'tool' && other.callId === event.callId);
        if (entry?.role === 'tool') entry.result = event;
        for (const [file, hash] of Object.entries(event.seen ?? {})) this.seen.set(file, hash);
        break;
      }
    }
  }

  /** Call it between steps only: a result that arrives later would not be shown. */
  messages(): Message[] {
    for (const entry of this.#entries.slice(this.#messages.length)) this.#messages.push(this.#message(entry));
    return [...this.#messages];
  }

  #message(entry: Entry): Message {
    if (entry.role === 'user') return { role: 'user', content: [{ type: 'text', text: entry.text }] };
    if (entry.role === 'assistant') {
      const { origin, parts, native } = entry.reply;
      return { role: 'assistant', origin, parts, native, earlierEpoch: entry.seq < (this.#epoch?.seq ?? 0) };
    }
    const { callId, name, result } = entry;
    const text = result ? result.output : prompt('calls', 'lost');
    const images = (result?.images ?? []).map((image) => this.#image(image, entry.seq));
    return {
      role: 'tool',
      callId,
      name,
      content: [{ type: 'text', text }, ...images],
      isError: result?.status !== 'ok',
    };
  }

  #image({ blob, mediaType }: ImageRef, seq: number): Content {
    const base64 = this.#epoch?.vision && seq > this.#imagesFrom ? this.#blobs.base64(blob) : undefined;
    return base64 ? { type: 'image', mediaType, base64 } : { type: 'text', text: prompt('notes', 'image-left-out') };
  }
}
