import type { EventOf, SessionEvent } from '../protocol/events/events.ts';
import { answerWords } from '../protocol/text/answer-words.ts';
import { proposalWords } from '../protocol/text/memory-words.ts';
import type { Live, LiveUpdate } from '../protocol/views/live.ts';
import { howToAnswer } from './memory-hint.ts';

const subjectLength = 160;

/** The command that prints. Its own answers are not repeated to it, and its `--project` goes into commands to paste. */
interface Client {
  name?: string;
  project?: string;
}

export function clipped(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  return line.length > subjectLength ? `${line.slice(0, subjectLength)}…` : line;
}

/** Prints one session's events: each sentence before its call runs, and the facts under it once they are known. */
class SessionPrinter {
  readonly #write: (line: string) => void;
  /** The step's calls, in order, that have no result yet. */
  #open: EventOf<'tool.called'>[] = [];
  readonly #introduced = new Set<string>();
  readonly #hooks = new Map<string, string>();
  #lastSentence = '';
  /** What the model said in this step that no call has taken as its sentence. */
  #unsaid: string[] = [];

  readonly #client: Client;

  constructor(write: (line: string) => void, client: Client) {
    this.#write = write;
    this.#client = client;
  }

  tell(event: SessionEvent): void {
    switch (event.type) {
      case 'model.replied':
        this.#sayRest();
        this.#lastSentence = '';
        this.#introduced.clear();
        this.#unsaid = event.parts.flatMap((part) => (part.type === 'commentary' ? [part.text.trim()] : []));
        break;
      case 'tool.called':
        this.#open.push(event);
        this.#unsaid = this.#unsaid.filter((text) => text !== event.narration.text);
        break;
      case 'tool.started':
      case 'approval.requested':
        this.#introduce(event.callId);
        break;
      case 'approval.resolved': {
        const words = event.by !== this.#client.name && answerWords(event);
        const reason = event.decision.verdict === 'reject' && event.decision.reason;
        if (words) this.#write(`    ${words}${reason ? `: ${clipped(reason)}` : '.'}`);
        break;
      }
      case 'tool.finished':
        this.#finish(event);
        break;
      case 'hook.started':
        this.#introduce(event.callId);
        this.#hooks.set(event.runId, `${event.event} hook ${clipped(event.command)}`);
        break;
      case 'hook.finished':
        this.#write(`    ${this.#hooks.get(event.runId)} → ${event.outcome}`);
        if (event.status !== 'ok' && event.output) this.#write(`      ${clipped(event.output)}`);
        break;
      case 'notice':
        this.#write(`${event.level === 'warning' ? '!' : 'i'} ${event.text}`);
        break;
      case 'warning.raised':
        this.#write(`▲ ${event.text}`);
        break;
      case 'memory.proposed':
        this.#write(`◆ ${proposalWords(event)}`);
        this.#write(`    ${howToAnswer(event, this.#client.project)}`);
        break;
      case 'turn.ended':
        this.#sayRest();
        if (event.outcome === 'interrupted') this.#write('Interrupted.');
        break;
    }
  }

  #sayRest(): void {
    for (const text of this.#unsaid.splice(0)) if (text) this.#write(`● ${text}`);
  }

  #introduce(callId: string | undefined): void {
    const call = this.#open.find((other) => other.callId === callId);
    if (!call || this.#introduced.has(call.callId)) return;
    this.#introduced.add(call.callId);
    this.#sayRest();
    const { text, source } = call.narration;
    if (text !== this.#lastSentence)
      this.#write(source === 'derived' ? `○ ${text} (described by Sightline)` : `● ${text}`);
    this.#lastSentence = text;
  }

  #finish({ callId, tool, outcome, durationMs }: EventOf<'tool.finished'>): void {
    this.#introduce(callId);
    const shown = clipped(this.#open.find((call) => call.callId === callId)?.subject ?? '');
    this.#open = this.#open.filter((call) => call.callId !== callId);
    const took = durationMs >= 100 ? `, ${(durationMs / 1000).toFixed(1)}s` : '';
    this.#write(`    ${`${tool} ${shown}`.trimEnd()} → ${outcome}${took}`);
  }
}

/** Prints a turn, with the work of its sub-agents. A sub-agent's lines begin with its title. */
export class TurnPrinter {
  readonly #write: (line: string) => void;
  readonly #printers = new Map<string, SessionPrinter>();
  readonly #labels = new Map<string, string>();

  readonly #client: Client;
  #rootId?: string;

  /** Without `rootId`, the first event is the root's. */
  constructor(write: (line: string) => void, { rootId, ...client }: Client & { rootId?: string } = {}) {
    this.#write = write;
    this.#rootId = rootId;
    this.#client = client;
  }

  tell(event: SessionEvent): void {
    const { sessionId } = event;
    this.#rootId ??= sessionId;
    const isRoot = this.#rootId === sessionId;
    if (!isRoot && !this.#labels.has(sessionId)) this.#labels.set(sessionId, '  [sub-agent] ');
    if (!isRoot && event.type === 'session.titled') this.#labels.set(sessionId, `  [${event.title}] `);
    const printer =
      this.#printers.get(sessionId) ??
      new SessionPrinter((line) => this.#write((this.#labels.get(sessionId) ?? '') + line), this.#client);
    this.#printers.set(sessionId, printer);
    printer.tell(event);
  }

  live(update: LiveUpdate): void {
    if (update.type === 'quiet' && update.since) this.silent(update.since);
    if (update.type === 'reset' && update.live.retry) this.retrying(update.live.retry);
  }

  silent(since: number): void {
    this.#write(`… Nothing has come from the model for ${Math.round((Date.now() - since) / 1000)}s. Still waiting.`);
  }

  retrying({ why, attempt, at }: NonNullable<Live['retry']>): void {
    this.#write(
      `… ${why.replace(/\.$/, '')}. Retry ${attempt} in ${Math.max(1, Math.round((at - Date.now()) / 1000))}s.`,
    );
  }
}
