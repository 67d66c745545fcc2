// How a model's window is shared out, and where a conversation may be cut.
import type { Settings } from '../protocol/settings.ts';
import { type Conversation, canPrune } from './conversation.ts';
import { type Entry, sizeOf } from './entries.ts';

/** All in tokens. */
export interface Limits {
  window: number;
  /** Above this, pruning or compaction starts in the background. */
  trigger: number;
  /** Above this, a reply might not fit, so the next step waits for compaction. */
  full: number;
  /** The recent part that a prune or a compaction leaves as it is. */
  tail: number;
  /** The user's earlier words, besides the pins, the first request and the live one. */
  words: number;
  summary: number;
  /** One tool result. */
  result: number;
}

const defaults = { share: 0.7, cap: 250_000 };

/** `givenWindow` says that the user named the window, which lifts the default cap. */
export function limitsOf(window: number, givenWindow: boolean, { compaction }: Settings): Limits {
  const cap = compaction?.cap ?? (givenWindow ? Number.POSITIVE_INFINITY : defaults.cap);
  const full = window - Math.min(window * 0.1, 32_000);
  const trigger = Math.min(window * (compaction?.share ?? defaults.share), cap, full);
  const share = (fraction: number, most: number) => Math.round(Math.min(trigger * fraction, most));
  return {
    window,
    trigger: Math.round(trigger),
    full: Math.round(full),
    tail: share(0.2, 30_000),
    words: share(0.15, 20_000),
    summary: share(0.1, 3000),
    result: share(0.2, 12_500),
  };
}

/** Finds the last event before a tail of about `tailTokens`. The newest step or message is always in the tail. */
export function cutBefore(conversation: Conversation, tailTokens: number): number {
  const newest = conversation.entries.at(-1)?.seq;
  let size = 0;
  for (const entry of conversation.entries.toReversed()) {
    size += sizeOf(entry);
    if (entry.seq !== newest && conversation.tokensIn(size) > tailTokens) return entry.seq;
  }
  return 0;
}

function tokensUpTo(conversation: Conversation, through: number, counts: (entry: Entry) => boolean): number {
  const entries = conversation.entries.filter((entry) => entry.seq <= through && counts(entry));
  return conversation.tokensIn(entries.reduce((sum, entry) => sum + sizeOf(entry), 0));
}

/** About how many tokens a prune up to this event would free. */
export const prunable = (conversation: Conversation, through: number): number =>
  tokensUpTo(conversation, through, canPrune);

/** How many tokens a compaction up to this event would replace, an earlier summary aside. */
export const replaceable = (conversation: Conversation, through: number): number =>
  tokensUpTo(conversation, through, (entry) => entry.role !== 'user' || !(entry.topic || entry.kind === 'summary'));
