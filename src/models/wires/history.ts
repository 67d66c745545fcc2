// Within an epoch each request extends the one before, so only its new messages are converted and encoded.
import { isDeepStrictEqual } from 'node:util';
import type { Message } from '../../protocol/events/conversation.ts';
import type { Ask } from './adapter.ts';

/** Adds a message's items to the list. It may replace an item there, but never changes one. */
type Convert = (message: Message, next: Message | undefined) => void;

interface Converted<Item> {
  /** Everything but the messages that the items depend on. */
  basis: unknown;
  messages: Message[];
  items: Item[];
  convert: Convert;
}

/** Makes the function that gives a request's history in one wire's form. `begin` is called for each new history. */
export function wireHistory<Item>(begin: (ask: Ask, items: Item[]) => Convert): (ask: Ask) => Item[] {
  const byFirstMessage = new WeakMap<Message, Converted<Item>>();
  return (ask) => {
    const { system, tools, messages } = ask.request;
    const basis = [system, tools, ask.quirks, ask.target.origin, ask.target.info.vision];
    const [first] = messages;
    let known = first && byFirstMessage.get(first);
    if (!known?.messages.every((one, at) => one === messages[at]) || !isDeepStrictEqual(known.basis, basis)) {
      const items: Item[] = [];
      known = { basis, messages: [], items, convert: begin(ask, items) };
      if (first) byFirstMessage.set(first, known);
    }
    for (const message of messages.slice(known.messages.length)) {
      known.convert(message, messages[known.messages.length + 1]);
      known.messages.push(message);
    }
    return [...known.items];
  };
}

/** Each with the comma that goes before it. */
const encodedItems = new WeakMap<object, Buffer>();

function encoded(item: object, position: number): Buffer {
  let bytes = encodedItems.get(item);
  if (!bytes) {
    bytes = Buffer.from(`,${JSON.stringify(item)}`);
    encodedItems.set(item, bytes);
  }
  return position === 0 ? bytes.subarray(1) : bytes;
}

/** `body` as JSON, in pieces. `field` names its history, which goes last. */
export function encodedBody<Field extends string>(body: Record<NoInfer<Field>, object[]>, field: Field): Buffer[] {
  const { [field]: items, ...rest } = body;
  const opening = JSON.stringify({ ...rest, [field]: [] }).slice(0, -']}'.length);
  return [Buffer.from(opening), ...items.map(encoded), Buffer.from(']}')];
}
