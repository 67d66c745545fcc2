import type { ReplyDelta } from '../protocol/conversation.ts';
import { type Live, nothingLive } from '../protocol/live.ts';
import type { Tool } from '../tools/tool.ts';
import { previewCall } from './call-repair.ts';
import type { SessionLog } from './session-log.ts';

/** A call's intent and subject come first, so only this much of its arguments is looked at while they stream. */
const previewLength = 1000;

/** Shows a reply as it streams. */
export class LiveReply {
  readonly #log: SessionLog;
  readonly #tools: Tool[];
  readonly #waitingSince = Date.now();
  readonly #inputs = new Map<number, string>();

  constructor(log: SessionLog, tools: Tool[]) {
    this.#log = log;
    this.#tools = tools;
    this.restart();
  }

  /** Forgets what has streamed so far. */
  restart(retry?: Live['retry']): void {
    this.#inputs.clear();
    this.#log.show({ type: 'reset', live: { waitingSince: this.#waitingSince, retry, parts: [] } });
  }

  add(delta: ReplyDelta): void {
    const { index, text } = delta;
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
    this.#log.show({ type: 'reset', live: nothingLive });
  }
}
