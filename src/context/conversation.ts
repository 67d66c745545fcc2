import { prompt } from '../platform/prompt-files.ts';
import { callsOf } from '../protocol/events/conversation.ts';
import type { EventOf, SessionEvent } from '../protocol/events/events.ts';
import { promptTokens } from '../protocol/events/models.ts';
import { type Entry, sizeOf, type ToolEntry } from './entries.ts';

/** Results shorter than this stay, since their placeholder would be nearly as long. */
const shortestPruned = 400;

export const canPrune = (entry: Entry): entry is ToolEntry =>
  entry.role === 'tool' && !entry.pruned && sizeOf(entry) > shortestPruned;

/** The fold from a session's events to what its model is sent, and how big that is. */
export class Conversation {
  /** The content hash of each file as the model last saw it. */
  readonly seen = new Map<string, string>();
  /** The last value that the model was told for each topic. */
  readonly told = new Map<string, string | undefined>();
  entries: Entry[] = [];
  epoch?: EventOf<'epoch.started'>;
  /** The last event that changed what had already been sent. */
  changedAt = 0;
  /** Images up to this event are no longer sent. */
  imagesAfter = 0;
  /** In characters: the system prompt, the tools, and all entries. */
  readonly sizes = { prompt: 0, tools: 0, entries: 0 };
  /** The provider's last token count calibrates this. */
  tokensPerCharacter = 1 / 4;

  get tokens(): number {
    return this.tokensIn(this.sizes.prompt + this.sizes.tools + this.sizes.entries);
  }

  tokensIn(size: number): number {
    return Math.round(size * this.tokensPerCharacter);
  }

  /** Leaves out the last step if its calls are still running. */
  settled(): Entry[] {
    const start = this.entries.findLastIndex((entry) => entry.role !== 'tool');
    const running = this.entries.slice(start).some((entry) => entry.role === 'tool' && !entry.result);
    return running ? this.entries.slice(0, start) : this.entries;
  }

  add(event: SessionEvent): void {
    const { seq } = event;
    switch (event.type) {
      case 'epoch.started':
        this.epoch = event;
        this.changedAt = seq;
        if (event.dropImages) this.imagesAfter = seq;
        Object.assign(this.sizes, { prompt: event.system.length, tools: JSON.stringify(event.tools).length });
        break;
      case 'note.added': {
        const topic = event.value === undefined ? undefined : event.topic;
        if (topic) this.told.set(topic, event.value);
        this.#see(event.seen);
        const attached = event.topic === 'attached' || event.topic === 'mentioned';
        this.#push({ role: 'user', seq, kind: 'note', text: event.text, images: event.images, topic, attached });
        break;
      }
      case 'user.message': {
        const images = event.attachments?.filter(({ mediaType }) => mediaType.startsWith('image/'));
        this.#push({ role: 'user', seq, kind: 'message', text: event.expansion ?? event.text, images });
        break;
      }
      case 'model.replied':
        this.#addReply(event);
        break;
      case 'tool.called':
        this.#amend(event.callId, { about: { narration: event.narration.text, subject: event.subject } });
        break;
      case 'tool.finished': {
        const { status, outcome, output: text, images, diffs = [] } = event;
        const files = diffs.map((diff) => diff.path);
        this.#amend(event.callId, { result: { seq, failed: status !== 'ok', outcome, text, images, files } });
        this.#see(event.seen);
        break;
      }
      case 'context.pruned':
        this.#replace(
          seq,
          this.entries.map((entry) => (entry.seq <= event.through ? pruned(entry, event.kept) : entry)),
        );
        break;
      case 'context.compacted':
        this.#replace(seq, compacted(this.entries, event));
        break;
      case 'session.rewound':
        this.changedAt = seq;
        break;
    }
  }

  /** Each call gets its entry at once, so results stay in call order and none can be missing. */
  #addReply({ seq, origin, parts, native, usage }: EventOf<'model.replied'>): void {
    // No tokenizer gets eight characters into a token: a server that says so has not counted the whole request.
    const counted = promptTokens(usage) / (this.sizes.prompt + this.sizes.tools + this.sizes.entries);
    // A reply with no epoch was imported, and its count is of another agent's request.
    if (this.epoch && Number.isFinite(counted) && counted > 1 / 8) this.tokensPerCharacter = counted;
    this.#push({ role: 'assistant', seq, reply: { origin, parts, native } });
    for (const { callId, name } of callsOf(parts)) this.#push({ role: 'tool', seq, callId, name });
  }

  #push(entry: Entry): void {
    this.entries.push(entry);
    this.sizes.entries += sizeOf(entry);
  }

  #amend(callId: string, fields: Partial<ToolEntry>): void {
    const entry = this.entries.findLast((other) => other.role === 'tool' && other.callId === callId);
    if (!entry) return;
    this.sizes.entries -= sizeOf(entry);
    this.sizes.entries += sizeOf(Object.assign(entry, fields));
  }

  #replace(seq: number, entries: Entry[]): void {
    this.changedAt = seq;
    this.entries = [];
    this.sizes.entries = 0;
    for (const entry of entries) this.#push(entry);
  }

  #see(hashes: Record<string, string> = {}): void {
    for (const [file, hash] of Object.entries(hashes)) this.seen.set(file, hash);
  }
}

function pruned(entry: Entry, kept: Record<string, string> = {}): Entry {
  if (!canPrune(entry) || !entry.result) return entry;
  const text = prompt('context', 'pruned', { ...entry.result, kept: kept[entry.callId] });
  return { ...entry, pruned: true, result: { ...entry.result, text, images: undefined } };
}

/** Keeps the standing notes that are still current, then the summary, then the entries after it. */
function compacted(entries: Entry[], { through, text }: EventOf<'context.compacted'>): Entry[] {
  const current = new Map(
    entries.flatMap((entry) => (entry.role === 'user' && entry.topic ? [[entry.topic, entry]] : [])),
  );
  // The summary takes the place of any version of it that the user sent ahead.
  current.delete('summary-corrected');
  return [
    ...[...current.values()].filter((entry) => entry.seq <= through),
    { role: 'user', seq: through, kind: 'summary', text },
    ...entries.filter((entry) => entry.seq > through),
  ];
}
