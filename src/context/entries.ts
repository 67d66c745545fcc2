// The entries of a conversation, with their sizes and their plain-text form.

import { prompt } from '../platform/prompt-files.ts';
import type { ContextPart } from '../protocol/commands/context.ts';
import type { ImageRef, Reply } from '../protocol/events/conversation.ts';

interface UserEntry {
  role: 'user';
  seq: number;
  kind: 'message' | 'note' | 'summary';
  text: string;
  images?: ImageRef[];
  /** Set on a note that holds until the next of the same topic, and so outlasts a compaction. */
  topic?: string;
  /** Set on a note that holds a file of the user's message. */
  attached?: boolean;
}

export interface ToolEntry {
  role: 'tool';
  seq: number;
  callId: string;
  name: string;
  about?: { narration: string; subject: string };
  /** The result has been replaced by a placeholder. */
  pruned?: boolean;
  result?: { seq: number; failed: boolean; outcome: string; text: string; images?: ImageRef[]; files: string[] };
}

/** A reply and the results of its calls share one `seq`, so a cut by `seq` never parts them. */
export type Entry = UserEntry | ToolEntry | { role: 'assistant'; seq: number; reply: Omit<Reply, 'usage' | 'stop'> };

/** An image costs about as many tokens as this many characters. */
const imageSize = 6000;
const framingSize = 30;

export function sizeOf(entry: Entry): number {
  if (entry.role === 'assistant') {
    return entry.reply.parts.reduce(
      (sum, part) => sum + framingSize + (part.type === 'call' ? part.input : part.text).length,
      0,
    );
  }
  const { text = '', images = [] } = (entry.role === 'user' ? entry : entry.result) ?? {};
  return framingSize + text.length + images.length * imageSize;
}

export function partOf(entry: Entry): ContextPart {
  if (entry.role !== 'user') return entry.role === 'tool' ? 'results' : 'replies';
  const { kind, topic, attached } = entry;
  if (kind === 'summary' || topic === 'pins' || topic === 'summary-corrected') return 'summary';
  if (kind === 'message' || attached) return 'messages';
  return topic?.startsWith('instructions:') ? 'instructions' : 'notes';
}

/** Keeps the head and the tail of a text that is longer than `limit`. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const [head, tail] = [text.slice(0, limit / 2), text.slice(-limit / 2)].map((half) => half.toWellFormed());
  return prompt('context', 'shortened', { head, tail, count: text.length - limit });
}

/** Renders an entry as plain text. Reasoning, standing notes and the summary itself are left out. */
export function entryText(entry: Entry, limit: number): string {
  const line = (speaker: string, text: string, values = {}) =>
    prompt('context', `said-by-${speaker}`, { text: shorten(text, limit), ...values });
  if (entry.role === 'tool') return line('tool', entry.result?.text ?? '', { name: entry.name });
  if (entry.role === 'user') {
    return entry.topic || entry.kind === 'summary'
      ? ''
      : line(entry.kind === 'message' ? 'user' : 'sightline', entry.text);
  }
  return entry.reply.parts
    .filter((part) => part.type !== 'reasoning')
    .map((part) => (part.type === 'call' ? line('call', part.input, { name: part.name }) : line('agent', part.text)))
    .join('\n');
}
