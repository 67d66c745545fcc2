import type { ReplyDelta } from '../../protocol/events/conversation.ts';
import type { Origin } from '../../protocol/events/models.ts';
import { type Live, nothingLive } from '../../protocol/views/live.ts';
import type { Tool } from '../../tools/tool.ts';
import { previewCall } from '../repair/call-repair.ts';
import type { SessionScope } from '../session/scope.ts';
import type { SessionLog } from '../session/session-log.ts';
import { ReplyCopy } from './cut-reply.ts';

/** A call's intent and subject come first, so only this much of its arguments is looked at while they stream. */
const previewLength = 1000;
const saveEveryMs = 250;
/** A silence is shown after this long, or after a third of `stallSeconds` if that is sooner. */
const patienceMs = 15_000;

/** Shows a reply as it streams, says when it stalls, and keeps a copy in case the process dies. */
export class LiveReply {
  readonly #log: SessionLog;
  readonly #tools: Tool[];
  readonly #waitingSince = Date.now();
  readonly #inputs = new Map<number, string>();
  readonly #copy: ReplyCopy;
  readonly #origin: Origin;
  readonly #patienceMs: number;
  readonly #timer: NodeJS.Timeout;
  #heardAt = 0;
  #saved = '';

  constructor({ log, workdir }: SessionScope, tools: Tool[], origin: Origin) {
    this.#log = log;
    this.#tools = tools;
    this.#origin = origin;
    this.#copy = new ReplyCopy(log, workdir.home);
    this.#patienceMs = Math.min(patienceMs, ((workdir.settings().stallSeconds ?? Number.POSITIVE_INFINITY) * 1000) / 3);
    this.#timer = setInterval(() => this.#look(), saveEveryMs);
    this.restart();
  }

  /** Forgets what has streamed so far. */
  restart(retry?: Live['retry']): void {
    this.#inputs.clear();
    this.#dropCopy();
    this.#heardAt = retry?.at ?? Date.now();
    this.#log.show({ type: 'reset', live: { waitingSince: this.#waitingSince, retry, parts: [] } });
  }

  add(delta: ReplyDelta): void {
    const { index, text } = delta;
    this.#heardAt = Date.now();
    if (this.#log.live.quietSince) this.#log.show({ type: 'quiet' });
    if (delta.type !== 'call') {
      this.#log.show({ type: 'append', index, part: delta.type, text });
      return;
    }
    const before = this.#inputs.get(index) ?? '';
    if (before.length > previewLength) return;
    this.#inputs.set(index, before + text);
    this.#log.show({ type: 'call', index, ...previewCall(delta.name, before + text, this.#tools) });
  }

  /** What the user has already read of the reply. */
  said(): string {
    return this.#log.live.parts
      .flatMap((part) => (part?.type === 'text' || part?.type === 'commentary' ? [part.text] : []))
      .join('\n\n');
  }

  clear(): void {
    clearInterval(this.#timer);
    this.#dropCopy();
    this.#log.show({ type: 'reset', live: nothingLive });
  }

  #look(): void {
    const now = Date.now();
    const quiet = now - this.#heardAt >= this.#patienceMs;
    if (quiet && !this.#log.live.quietSince) this.#log.show({ type: 'quiet', since: this.#heardAt });
    const text = this.said();
    if (text === this.#saved || !text.trim()) return;
    this.#copy.save({ origin: this.#origin, text, durationMs: now - this.#waitingSince });
    this.#saved = text;
  }

  #dropCopy(): void {
    if (this.#saved) this.#copy.remove();
    this.#saved = '';
  }
}
