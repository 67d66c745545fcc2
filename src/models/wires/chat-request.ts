// A request in the form of Chat Completions.
import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { prompt } from '../../platform/prompt-files.ts';
import { type Content, callsOf } from '../../protocol/events/conversation.ts';
import {
  type AssistantMessage,
  type Attempt,
  dataUrl,
  jsonArguments,
  outputLimit,
  ownNative,
  sendable,
  textIn,
  WireIds,
  wireName,
} from './adapter.ts';
import { claudeAbilities } from './claude.ts';
import { wireHistory } from './history.ts';

/** One of OpenRouter's `reasoning_details`. */
export interface ReasoningDetail {
  type: string;
  index?: number;
  format?: string;
  text?: string;
  summary?: string;
}

export interface ChatNative {
  /** Kept under the field name that the server used. */
  reasoning: { reasoning_content?: string; reasoning?: string };
  details: ReasoningDetail[];
  /** By our call id. `extra` holds Gemini's thought signature. */
  calls: Record<string, { id?: string; extra?: unknown }>;
}

/** What Gemini takes in place of a signature on a call that it did not make. */
const foreignSignature = { google: { thought_signature: 'skip_thought_signature_validator' } };

function userMessage(content: Content[]): ChatCompletionMessageParam {
  if (content.every((piece) => piece.type === 'text')) return { role: 'user', content: textIn(content) };
  const parts = content.map(
    (piece): ChatCompletionContentPart =>
      piece.type === 'text' ? piece : { type: 'image_url', image_url: { url: dataUrl(piece) } },
  );
  return { role: 'user', content: parts };
}

/** Plain reasoning and Gemini's signatures outlive their epoch. Other signed reasoning is bound to its prefix. */
function assistantMessage(message: AssistantMessage, attempt: Attempt, ids: WireIds): ChatCompletionMessageParam[] {
  const { quirks } = attempt;
  const native = ownNative<ChatNative>(message, attempt.target);
  const content = message.parts
    .flatMap((part) => (part.type === 'answer' || part.type === 'commentary' ? part.text : []))
    .join('\n\n');
  const calls = callsOf(message.parts).map((call, position) => {
    const own = native?.calls[call.callId];
    return {
      id: ids.assign(call.callId, message.earlierEpoch ? undefined : own?.id),
      type: 'function' as const,
      function: { name: wireName(call), arguments: jsonArguments(call, attempt.request.tools) },
      extra_content: own?.extra ?? (quirks.needsSignatures && position === 0 ? foreignSignature : undefined),
    };
  });
  if (!content.trim() && calls.length === 0) return [];
  const details = native?.details.filter(({ format }) => !message.earlierEpoch || format?.startsWith('google')) ?? [];
  return [
    {
      role: 'assistant',
      content,
      ...(quirks.needsReasoning && { reasoning_content: '' }),
      ...(!quirks.noReasoningReplay && !native?.details.length && native?.reasoning),
      ...(details.length > 0 && { reasoning_details: details }),
      ...(calls.length > 0 && { tool_calls: calls }),
    },
  ];
}

const history = wireHistory<ChatCompletionMessageParam>((attempt, sent) => {
  const { system } = attempt.request;
  if (system.trim()) sent.push({ role: 'system', content: system });
  const ids = new WireIds();
  const addUser = (content: Content[]) => {
    if (attempt.quirks.noUserAfter?.some((role) => role === sent.at(-1)?.role)) {
      sent.push({ role: 'assistant', content: prompt('models', 'bridge') });
    }
    sent.push(userMessage(content));
  };
  // A tool message holds only text, so images wait until the last result of their step.
  const images: Content[] = [];
  return (message, next) => {
    if (message.role === 'assistant') sent.push(...assistantMessage(message, attempt, ids));
    else if (message.role === 'user') addUser(sendable(message.content, attempt.target));
    else {
      const content = sendable(message.content, attempt.target);
      images.push(...content.filter((piece) => piece.type === 'image'));
      const text = textIn(content) || prompt('models', 'image-follows');
      sent.push({ role: 'tool', tool_call_id: ids.of(message.callId), content: text });
      if (images.length > 0 && next?.role !== 'tool') {
        addUser([{ type: 'text', text: prompt('models', 'tool-images') }, ...images.splice(0)]);
      }
    }
  };
});

function effortFields({ effort, quirks: { effortForm } }: Attempt): object {
  if (!effort) return {};
  if (effortForm === 'reasoning') return { reasoning: { effort } };
  if (effortForm === 'enable_thinking') {
    return effort === 'none' ? { enable_thinking: false } : { enable_thinking: true, reasoning_effort: effort };
  }
  if (effortForm === 'thinking' && effort === 'none') return { thinking: { type: 'disabled' } };
  return { reasoning_effort: effort };
}

export function chatRequest(attempt: Attempt): ChatCompletionCreateParamsStreaming {
  const { target, request, quirks } = attempt;
  const tools = request.tools.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    function: { name, description, parameters },
  }));
  const limitName = quirks.completionTokens ? 'max_completion_tokens' : 'max_tokens';
  return {
    model: target.id,
    stream: true,
    ...(!quirks.noStreamOptions && { stream_options: { include_usage: true } }),
    ...((request.maxOutput || quirks.needsOutputLimit) && { [limitName]: outputLimit(attempt) }),
    ...(quirks.cachesOnRequest && claudeAbilities(target.id) && { cache_control: { type: 'ephemeral' } }),
    ...quirks.extraBody,
    ...effortFields(attempt),
    ...(tools.length > 0 && { tools }),
    messages: history(attempt),
  };
}
