import { type ContextPart, contextParts } from '../protocol/commands/context.ts';
import type { Conversation } from './conversation.ts';
import { partOf, sizeOf } from './entries.ts';

/** Counts the tokens in each part of the context window. */
export function breakdown(conversation: Conversation): Record<ContextPart, number> {
  const { prompt, tools } = conversation.sizes;
  const parts = { prompt, tools, instructions: 0, notes: 0, summary: 0, messages: 0, replies: 0, results: 0 };
  for (const entry of conversation.entries) parts[partOf(entry)] += sizeOf(entry);
  for (const part of contextParts) parts[part] = conversation.tokensIn(parts[part]);
  return parts;
}

const names: Record<ContextPart, string> = {
  prompt: 'the system prompt',
  tools: 'tool definitions',
  instructions: 'instruction files',
  notes: "Sightline's notes",
  summary: 'the summary, pins and your requests',
  messages: 'your latest messages',
  replies: "the model's replies",
  results: 'tool output',
};

export function biggestParts(conversation: Conversation): string {
  const parts = breakdown(conversation);
  return contextParts
    .toSorted((a, b) => parts[b] - parts[a])
    .slice(0, 3)
    .map((part) => `${names[part]} (${parts[part].toLocaleString('en')} tokens)`)
    .join(', ');
}
