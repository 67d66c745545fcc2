// Within an epoch each request extends the one before, so only its new messages are converted.
import { isDeepStrictEqual } from 'node:util';
import type { Message } from '../../protocol/events/conversation.ts';
import type { Attempt } from './adapter.ts';

/** Adds a message's items to the list. It may replace an item there, but never changes one. */
type Convert = (message: Message, next: Message | undefined) => void;

interface Converted<Item> {
  /** All that the items depend on, apart from the messages. */
  basis: unknown;
  messages: Message[];
  items: Item[];
  convert: Convert;
}

/** Makes the function that gives a request's history in one wire's form. `begin` is called for each new history. */
export function wireHistory<Item>(begin: (attempt: Attempt, items: Item[]) => Convert): (attempt: Attempt) => Item[] {
  const byFirstMessage = new WeakMap<Message, Converted<Item>>();
  return (attempt) => {
    const { system, tools, messages } = attempt.request;
    const basis = [system, tools, attempt.quirks, attempt.target.origin, attempt.target.info.vision];
    const [first] = messages;
    let known = first && byFirstMessage.get(first);
    if (!known?.messages.every((one, at) => one === messages[at]) || !isDeepStrictEqual(known.basis, basis)) {
      const items: Item[] = [];
      known = { basis, messages: [], items, convert: begin(attempt, items) };
      if (first) byFirstMessage.set(first, known);
    }
    for (const message of messages.slice(known.messages.length)) {
      known.convert(message, messages[known.messages.length + 1]);
      known.messages.push(message);
    }
    return [...known.items];
  };
}
