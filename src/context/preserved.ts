import { isDeepStrictEqual } from 'node:util';
import type { EventReader } from '../ledger/event-reader.ts';
import type { ApprovalRequest } from '../protocol/events/approvals.ts';
import type { EventBody, EventOf } from '../protocol/events/events.ts';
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
  untyped?: boolean;
  /** The text of the slash command that the message calls. It comes from a file, so it is never pinned. */
  expansion?: string;
}

/** What a button or a pipe sends may quote a file. Such lines must not attach a file or grant anything. */
export const withoutQuoted = ({ text, untyped }: Pick<Words, 'text' | 'untyped'>): string =>
  untyped ? text.replace(/^>.*$/gm, '') : text;

/** The fold from events to what must outlast the context window: the user's words, the pins and the summary. */
export class Preserved {
  static readonly types = [
    'user.message',
    'approval.requested',
    'approval.resolved',
    'pin.set',
    'pin.removed',
    'memory.enforced',
    'summary.revised',
    'context.compacted',
  ] as const;

  readonly words: Words[] = [];
  readonly pins = new Map<string, Pin>();
  /** The enforced memories. They guard like pins, but the model has them in the note on memories. */
  memoryPins: Pin[] = [];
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
  /** Removed pins whose message was rewound. The next message may repeat that one, and must not pin them again. */
  readonly #declined = new Set<string>();

  /** Skips /clear, with which an imported session may begin. */
  get firstRequest(): Words | undefined {
    return this.words.find(({ text, expansion }) => expansion || text.trim() !== '/clear');
  }

  /** All that calls and receipts are held to. */
  get guarding(): Pin[] {
    return [...this.pins.values(), ...this.memoryPins];
  }

  get rules(): string[] {
    return this.guarding.flatMap((pin) => pin.rules);
  }

  add(event: EventOf<(typeof Preserved.types)[number]>): void {
    const { seq, at } = event;
    switch (event.type) {
      case 'user.message':
        this.#addWords({
          seq,
          kind: event.interjected ? 'interjection' : 'request',
          text: event.text,
          byAgent: event.byAgent,
          untyped: event.untyped,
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
        if (decision.verdict === 'reject') this.#addWords({ seq, kind: 'reason', text: decision.reason, about });
        if (decision.verdict === 'allow') this.#addWords({ seq, kind: 'answer', text: decision.text ?? '', about });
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
      case 'memory.enforced':
        this.memoryPins = event.pins.map((pin) => ({ ...pin, source: 'user' }));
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
    // A stored removal may hold only the sentence of a diff comment, without its file and lines.
    for (const pin of this.pins.values()) {
      if (pin.source === 'auto' && pin.text.endsWith(`\n${text}`)) this.pins.delete(pin.text);
    }
  }

  #addWords(words: Words): void {
    if (!words.text.trim()) return;
    this.words.push(words);
    // An answer may be a whole plan, most of it in the model's words.
    for (const text of words.kind === 'answer' || words.byAgent ? [] : pinsIn(words.text)) {
      if (!this.#declined.has(text) && !this.pins.has(text)) this.pins.set(text, { text, source: 'auto', rules: [] });
    }
    this.#declined.clear();
  }
}

/** Returns the events that keep the user's own edits to pins and summary when a rewind or fork goes back to `to`. */
export function userEditsToKeep(now: Preserved, reader: EventReader, to: number): EventBody[] {
  const then = new Preserved();
  for (const page of reader.branch({ types: Preserved.types }, to)) for (const event of page) then.add(event);
  return [...pinsToSet(now, then), ...pinsToRemove(now, then), ...versions(now, then, to)];
}

/** A pin that was found in a rewound message is dropped, unless the user has given it rules. */
function pinsToSet(now: Preserved, then: Preserved): EventBody[] {
  const stillSaid = (text: string) => then.words.some((said) => said.text.includes(text));
  return [...now.pins.values()]
    .filter(
      ({ text, source, rules }) => source === 'user' || rules.length > 0 || then.pins.has(text) || stillSaid(text),
    )
    .filter((pin) => !isDeepStrictEqual(pin, then.pins.get(pin.text)))
    .map((pin) => ({ type: 'pin.set', ...pin }));
}

const pinsToRemove = (now: Preserved, then: Preserved): EventBody[] =>
  [...now.unpinned]
    .filter((text) => !now.pins.has(text) && (then.pins.has(text) || !then.unpinned.has(text)))
    .map((text) => ({ type: 'pin.removed', text }));

function versions(now: Preserved, then: Preserved, to: number): EventBody[] {
  const isLost = ({ at, text }: Revision) => !then.revisions.some((other) => other.at === at && other.text === text);
  // Whatever the last revision on that branch does not cover is still to be summarised.
  const covered = then.revisions.at(-1)?.through ?? 0;
  return now.revisions
    .filter((revision) => revision.author === 'user' && isLost(revision))
    .map(({ text, at, own, through, carried }) => ({
      type: 'summary.revised',
      text,
      author: 'user',
      cause: 'edit',
      through: covered,
      carried: { at, own, ahead: through > to || carried?.ahead === true },
    }));
}
