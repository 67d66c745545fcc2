// Reads a Chat Completions stream, as every host that imitates it sends one.
import { callsOf, type Reply } from '../../protocol/events/conversation.ts';
import type { Usage } from '../../protocol/events/models.ts';
import { answeredFailure, cutShort } from '../failure.ts';
import type { Adapter } from './adapter.ts';
import { type CallDelta, StreamedCalls } from './chat-calls.ts';
import { type ChatNative, chatRequest, type ReasoningDetail } from './chat-request.ts';
import type { Draft, DraftText } from './draft.ts';
import { splitReasoning, unparsedCalls } from './unparsed.ts';

interface Delta {
  /** Mistral sends a list, with its reasoning in it. */
  content?: string | { text?: string; thinking?: { text?: string }[] }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
  tool_calls?: CallDelta[] | null;
}

interface ChatUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cost?: unknown;
}

/** The SDK's type describes only OpenAI's own chunks. */
interface Chunk {
  choices?: { delta?: Delta; finish_reason?: string | null; usage?: ChatUsage; error?: unknown }[];
  usage?: ChatUsage | null;
}

const stops: Record<string, Reply['stop']> = {
  length: 'length',
  model_length: 'length',
  model_context_window_exceeded: 'length',
  content_filter: 'refusal',
  sensitive: 'refusal',
};
const brokenOff = /error|insufficient_system_resource|abort|malformed/i;

function usageOf(usage: ChatUsage): Usage {
  const prompt = usage.prompt_tokens ?? 0;
  const details = usage.prompt_tokens_details;
  const cacheRead = details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0;
  const cacheWrite = details?.cache_write_tokens ?? 0;
  return {
    input: Math.max(0, prompt - cacheRead - cacheWrite),
    cacheRead,
    cacheWrite,
    // Some hosts count reasoning only in the total.
    output: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - prompt),
    ...(typeof usage.cost === 'number' && { cost: usage.cost }),
  };
}

class ChatReply {
  readonly native: ChatNative;
  readonly #texts: Partial<Record<DraftText['type'], DraftText>> = {};
  readonly #calls: StreamedCalls;

  constructor(private readonly draft: Draft) {
    this.#calls = new StreamedCalls(draft);
    this.native = { reasoning: {}, details: [], calls: this.#calls.native };
  }

  add(delta: Delta): void {
    const field = delta.reasoning_content ? 'reasoning_content' : 'reasoning';
    const thought = delta[field];
    if (thought) this.native.reasoning[field] = (this.native.reasoning[field] ?? '') + thought;
    this.#say('reasoning', thought);
    for (const detail of delta.reasoning_details ?? []) this.#addDetail(detail);
    for (const part of Array.isArray(delta.content) ? delta.content : [{ text: delta.content }]) {
      if ('thinking' in part) for (const { text } of part.thinking ?? []) this.#say('reasoning', text);
      this.#say('text', part.text);
    }
    this.#say('text', delta.refusal);
    for (const call of delta.tool_calls ?? []) this.#calls.add(call);
  }

  /** Extracts the reasoning and calls that a server with no parser for this model left in the text. */
  parseText(tools: string[]): void {
    let { text } = this.#texts;
    if (!text) return;
    const split = splitReasoning(text.text);
    if (split) {
      Object.assign(text, { type: 'reasoning', text: split.thought });
      text = Object.assign(this.draft.text('text'), { text: split.rest });
    }
    const found = tools.length > 0 && this.#calls.count === 0 && unparsedCalls(text.text, tools);
    if (!found) return;
    text.text = found.prose;
    for (const { name, input, truncated } of found.calls)
      Object.assign(this.draft.call(name), { text: input, truncated });
  }

  #say(type: DraftText['type'], text: string | null | undefined): void {
    if (!text) return;
    this.#texts[type] ??= this.draft.text(type);
    this.draft.append(this.#texts[type], text);
  }

  #addDetail(detail: ReasoningDetail): void {
    const last = this.native.details.at(-1);
    const field = detail.type === 'reasoning.text' ? 'text' : detail.type === 'reasoning.summary' && 'summary';
    if (!field || last?.type !== detail.type || last.index !== detail.index) this.native.details.push(detail);
    else {
      const given = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
      Object.assign(last, given, { [field]: (last[field] ?? '') + (detail[field] ?? '') });
    }
  }
}

export const streamChat: Adapter = async (attempt, connection, draft) => {
  const client = await connection.openAi();
  const chunks = (await client.chat.completions.create(chatRequest(attempt))) as AsyncIterable<Chunk>;
  const reply = new ChatReply(draft);
  let finish: string | undefined;
  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    if (choice?.error) throw answeredFailure(choice.error);
    if (choice?.delta) reply.add(choice.delta);
    finish ||= choice?.finish_reason ?? undefined;
    const counted = chunk.usage ?? choice?.usage;
    if (counted) draft.usage = usageOf(counted);
  }
  if (!finish) throw cutShort();
  if (brokenOff.test(finish)) throw answeredFailure(`the reply ended with "${finish}"`);
  reply.parseText(attempt.request.tools.map(({ name }) => name));
  const stop = stops[finish] ?? 'end';
  const parts = draft.parts(stop);
  return {
    parts: [...parts.filter((part) => part.type !== 'call'), ...callsOf(parts)],
    native: reply.native,
    stop,
    usage: draft.usage,
  };
};
