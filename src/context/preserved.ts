import type { ApprovalRequest } from '../protocol/events/approvals.ts';
import type { EventOf } from '../protocol/events/events.ts';
import type { Pin, Revision } from '../protocol/events/summary.ts';
import { pinsIn } from './constraints.ts';
import { ownLines } from './summary-document.ts';

/** Something that the user wrote. `about` is what a reason or an answer replied to. */
export interface Words {
  seq: number;
  kind: 'request' | 'interjection' | 'reason' | 'answer';
  text: string;
  about?: string;
  /** A sub-agent's brief is carried like a request, though it is not the user's. */
  byAgent?: boolean;
  /** The text of the slash command that it calls. It is a file's, so nothing in it is pinned. */
  expansion?: string;
}

/** The fold from events to what must outlast the context window: the user's words, the pins and the summary. */
export class Preserved {
  static readonly types = [
    'user.message',
    'approval.requested',
    'approval.resolved',
    'pin.set',
    'pin.removed',
    'summary.revised',
    'context.compacted',
  ] as const;

  readonly words: Words[] = [];
  readonly pins = new Map<string, Pin>();
  /** Pins that the user has removed, which the summariser may not bring back. */
  readonly unpinned = new Set<string>();
  readonly revisions: Revision[] = [];
  /** The last event that a summary stands in for, or 0. */
  compactedThrough = 0;
  /** The user has changed the summary or removed a pin since the last compaction. */
  corrected = false;
  /** The Markdown of the plan that was last approved. */
  plan?: string;
  readonly #asked = new Map<string, ApprovalRequest>();
  /** Removed pins whose message has been rewound. The next message, which may be that one again, does not bring them back. */
  readonly #declined = new Set<string>();

  /** What the session was begun for. An imported one may open with the other agent's command for a fresh start. */
  get firstRequest(): Words | undefined {
    return this.words.find(({ text, expansion }) => expansion || text.trim() !== '/clear');
  }

  get rules(): string[] {
    return [...this.pins.values()].flatMap((pin) => pin.rules);
  }

  add(event: EventOf<(typeof Preserved.types)[number]>): void {
    const { seq, at } = event;
    switch (event.type) {
      case 'user.message':
        this.#hear({
          seq,
          kind: event.interjected ? 'interjection' : 'request',
          text: event.text,
          byAgent: event.byAgent,
          expansion: event.expansion,
        });
        break;
      case 'approval.requested':
        this.#asked.set(event.approvalId, event.request);
        break;
      case 'approval.resolved': {
        const { decision, approvalId } = event;
        const request = this.#asked.get(approvalId);
        const about = request?.subject;
        if (request?.kind === 'plan' && decision.verdict === 'allow') this.plan = decision.text ?? request.text;
        this.#asked.delete(approvalId);
        if (decision.verdict === 'reject') this.#hear({ seq, kind: 'reason', text: decision.reason, about });
        if (decision.verdict === 'allow') this.#hear({ seq, kind: 'answer', text: decision.text ?? '', about });
        break;
      }
      case 'pin.set':
        this.pins.set(event.text, { text: event.text, source: event.source, rules: event.rules });
        break;
      case 'pin.removed':
        this.#unpin(event.text);
        this.unpinned.add(event.text);
        this.corrected = true;
        break;
      case 'summary.revised': {
        const { text, author, cause, through, focus, cost, carried } = event;
        const own = carried?.own ?? ownLines(event, this.revisions.at(-1));
        const number = this.revisions.length + 1;
        this.revisions.push({ number, at: carried?.at ?? at, text, author, cause, through, focus, cost, carried, own });
        this.corrected ||= author === 'user';
        break;
      }
      case 'context.compacted': {
        const revision = this.revisions[event.revision - 1];
        const { through, tokens } = event;
        if (revision && through > this.compactedThrough)
          revision.replaced ??= { from: this.compactedThrough + 1, through, tokens };
        this.compactedThrough = through;
        this.corrected = false;
        break;
      }
    }
  }

  #unpin(text: string): void {
    if (this.pins.delete(text)) return;
    this.#declined.add(text);
    // A stored removal may name a comment's sentence without its place.
    for (const pin of this.pins.values()) {
      if (pin.source === 'auto' && pin.text.endsWith(`\n${text}`)) this.pins.delete(pin.text);
    }
  }

  #hear(words: Words): void {
    if (!words.text.trim()) return;
    this.words.push(words);
    // An answer may be a whole plan, most of it in the model's words.
    for (const text of words.kind === 'answer' || words.byAgent ? [] : pinsIn(words.text)) {
      if (!this.#declined.has(text) && !this.pins.has(text)) this.pins.set(text, { text, source: 'auto', rules: [] });
    }
    this.#declined.clear();
  }
}
