// How each model behaves, folded from stored events. docs/dialects.md defines the figures.

import type { WarningKind } from '../events/audit.ts';
import type { ReplyPart } from '../events/conversation.ts';
import type { EventOf, Narration, SessionEvent } from '../events/events.ts';
import { addUsage, noUsage, type Origin, promptTokens, type Usage } from '../events/models.ts';
import { isEditTool } from '../tools.ts';

/** The only events that the fold looks at. */
export const insightEventTypes = [
  'session.created',
  'turn.started',
  'user.message',
  'note.added',
  'model.replied',
  'model.consulted',
  'tool.called',
  'tool.finished',
  'warning.raised',
] as const satisfies SessionEvent['type'][];

/** The outcome of a call that could not be read. */
export const malformedOutcome = 'malformed call';

interface Counts {
  /** The model's name, as PROVIDER/ID. */
  model: string;
  host: string;
  requests: number;
  usage: Usage;
  /** The part of `requests` and `usage` that it took as the watching model. */
  watching: { requests: number; usage: Usage };
  calls: number;
  bySource: Record<Narration['source'], number>;
  /** Narrations in the model's own words. One that stands over several calls counts once. */
  sentences: number;
  /** Calls of the main chain, without sub-agents'. The strict rates are shares of these. */
  mainCalls: number;
  callsAfterText: number;
  callsAfterTextOrThinking: number;
  turnsWithCalls: number;
  turnsThatSpokeFirst: number;
  /** Counts edits that worked or failed. A rejected or interrupted one says nothing of the model's accuracy. */
  edits: number;
  editFailures: number;
  malformedCalls: number;
  repairedCalls: number;
  /** The warnings that its work raised, whatever became of them. */
  warnings: Record<WarningKind, number>;
}

export interface InsightRow extends Counts {
  /** All but `callsPerSentence` are shares from 0 to 1. A rate is null when there is nothing to divide by. */
  rates: Record<
    'strictText' | 'strictTextOrThinking' | 'spokeFirst' | 'editFailure' | 'cacheHit' | 'callsPerSentence',
    number | null
  >;
}

/** What the fold remembers of one session between events. */
interface Chain {
  last: 'text' | 'thinking' | 'call' | 'result' | 'user';
  turn: 'silent' | 'spoke' | 'acted';
  subAgent?: boolean;
  /** The model that wrote the latest reply, and so the calls that follow it. */
  author?: Counts;
  /** The latest narration of this step. */
  narration?: Narration;
}

const ratio = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);

/** One of a provider's own items: a block of Messages, or an item of Responses. */
type NativeItem = { type?: string; text?: string; thinking?: string };

/** For each call of a reply, whether it follows thinking that has no text, and so is not among the reply's parts. */
function afterHiddenThinking(native: unknown): boolean[] {
  const { blocks, items } = Object(native) as { blocks?: NativeItem[]; items?: NativeItem[] };
  const said = (blocks ?? items ?? []).filter(({ type, text }) => type !== 'text' || text?.trim());
  const isHidden = ({ type = '', thinking }: NativeItem = {}) =>
    /thinking$|^reasoning$/.test(type) && !thinking?.trim();
  return said.flatMap(({ type = '' }, index) => (/^tool_use$|_call$/.test(type) ? [isHidden(said[index - 1])] : []));
}

function countReply(chain: Chain, author: Counts, { parts, native }: EventOf<'model.replied'>): void {
  const hidden = afterHiddenThinking(native);
  for (const part of parts) {
    if (part.type === 'call' && hidden.shift()) chain.last = 'thinking';
    countPart(chain, author, part);
  }
}

function countPart(chain: Chain, author: Counts, part: ReplyPart): void {
  if (part.type === 'reasoning') chain.last = 'thinking';
  else if (part.type === 'call') {
    author.calls++;
    if (!chain.subAgent) {
      author.mainCalls++;
      if (chain.last === 'text') author.callsAfterText++;
      if (chain.last === 'text' || chain.last === 'thinking') author.callsAfterTextOrThinking++;
    }
    if (chain.turn !== 'acted') author.turnsWithCalls++;
    if (chain.turn === 'spoke') author.turnsThatSpokeFirst++;
    chain.last = 'call';
    chain.turn = 'acted';
  } else if (part.text.trim()) {
    chain.last = 'text';
    if (chain.turn === 'silent') chain.turn = 'spoke';
  }
}

function countNarration(chain: Chain, author: Counts, { narration, repairs }: EventOf<'tool.called'>): void {
  const { source, text } = narration;
  const shared = source !== 'intent' && source === chain.narration?.source && text === chain.narration.text;
  author.bySource[source]++;
  if (source !== 'derived' && !shared) author.sentences++;
  if (repairs?.length) author.repairedCalls++;
  chain.narration = narration;
}

function countResult(author: Counts, { tool, status, outcome }: EventOf<'tool.finished'>): void {
  if (status === 'error' && outcome === malformedOutcome) author.malformedCalls++;
  if (!isEditTool(tool)) return;
  if (status === 'ok' || status === 'error') author.edits++;
  if (status === 'error') author.editFailures++;
}

/** Takes each session's events in order. Sessions may be interleaved. */
export class InsightsFold {
  readonly #counts = new Map<string, Counts>();
  readonly #chains = new Map<string, Chain>();

  add(event: SessionEvent): void {
    const chain = this.#chains.get(event.sessionId) ?? { last: 'user', turn: 'silent' };
    this.#chains.set(event.sessionId, chain);
    switch (event.type) {
      case 'session.created':
        chain.subAgent = event.parent !== undefined;
        break;
      case 'turn.started':
        chain.turn = 'silent';
        break;
      case 'user.message':
      case 'note.added':
        chain.last = 'user';
        break;
      case 'model.consulted': {
        const { watching } = this.#countRequest(event);
        if (event.purpose !== 'watch') break;
        watching.requests++;
        watching.usage = addUsage(watching.usage, event.usage);
        break;
      }
      case 'warning.raised':
        if (chain.author) chain.author.warnings[event.kind]++;
        break;
      case 'model.replied':
        chain.author = this.#countRequest(event);
        chain.narration = undefined;
        countReply(chain, chain.author, event);
        break;
      case 'tool.called':
        if (chain.author) countNarration(chain, chain.author, event);
        break;
      case 'tool.finished':
        chain.last = 'result';
        if (chain.author) countResult(chain.author, event);
    }
  }

  /** Returns one row for each model on each host, the one with the most calls first. */
  rows(): InsightRow[] {
    return [...this.#counts.values()]
      .map((counts) => ({
        ...structuredClone(counts),
        rates: {
          strictText: ratio(counts.callsAfterText, counts.mainCalls),
          strictTextOrThinking: ratio(counts.callsAfterTextOrThinking, counts.mainCalls),
          spokeFirst: ratio(counts.turnsThatSpokeFirst, counts.turnsWithCalls),
          editFailure: ratio(counts.editFailures, counts.edits),
          cacheHit: ratio(counts.usage.cacheRead, promptTokens(counts.usage)),
          callsPerSentence: ratio(counts.calls, counts.sentences),
        },
      }))
      .sort((a, b) => b.calls - a.calls || a.model.localeCompare(b.model) || a.host.localeCompare(b.host));
  }

  #countRequest({ origin, usage }: { origin: Origin; usage: Usage }): Counts {
    const model = `${origin.provider}/${origin.model}`;
    const key = `${origin.host} ${model}`;
    const counts = this.#counts.get(key) ?? {
      model,
      host: origin.host,
      requests: 0,
      usage: noUsage,
      watching: { requests: 0, usage: noUsage },
      calls: 0,
      bySource: { channel: 0, text: 0, intent: 0, derived: 0 },
      sentences: 0,
      mainCalls: 0,
      callsAfterText: 0,
      callsAfterTextOrThinking: 0,
      turnsWithCalls: 0,
      turnsThatSpokeFirst: 0,
      edits: 0,
      editFailures: 0,
      malformedCalls: 0,
      repairedCalls: 0,
      warnings: { pin: 0, weakened: 0, stuck: 0, silenced: 0, claim: 0, drift: 0 },
    };
    this.#counts.set(key, counts);
    counts.requests++;
    counts.usage = addUsage(counts.usage, usage);
    return counts;
  }
}
