// Tool calls for a model with no function calling, carried as tags in its reply.

import type { ModelRequest, Reply, ReplyDelta, ReplyPart } from '../../protocol/events/conversation.ts';
import { newCallId } from '../wires/draft.ts';
import { requestAsText } from './request.ts';
import { CallScanner, type Segment } from './scanner.ts';

type OnDelta = (delta: ReplyDelta) => void;

/** Calls `onRestart` when the deltas so far are void because the request is being tried again. */
type Send = (request: ModelRequest, onDelta: OnDelta, onRestart: () => void) => Promise<Reply>;

/** Turns deltas of plain text into deltas of text and calls, numbered in the order in which they first appear. */
function translateDeltas(onDelta: OnDelta): OnDelta {
  const indexes = new Map<Segment | number, number>();
  const indexOf = (part: Segment | number): number => {
    const index = indexes.get(part) ?? indexes.size;
    indexes.set(part, index);
    return index;
  };
  const added = new Map<Segment, string>();
  const scanner = new CallScanner((segment, text) => added.set(segment, (added.get(segment) ?? '') + text));
  return (delta) => {
    if (delta.type === 'reasoning' || delta.type === 'call') return onDelta({ ...delta, index: indexOf(delta.index) });
    scanner.push(delta.text);
    for (const [segment, text] of added) {
      const index = indexOf(segment);
      onDelta(
        segment.type === 'call' ? { index, type: 'call', name: segment.name, text } : { index, type: 'text', text },
      );
    }
    added.clear();
  };
}

function callFrom({ name, text, closed }: Segment & { type: 'call' }, stop: Reply['stop']): ReplyPart {
  const call = { type: 'call', callId: newCallId(), name, input: text.trim() } as const;
  if (closed) return call;
  // An unescaped quote hides the closing tag in what seems a string. That call is malformed, not cut off.
  const [, input] = (stop === 'end' && /^(.*?\})\s*<\/call>/s.exec(call.input)) || [];
  return input ? { ...call, input } : { ...call, truncated: true };
}

function readCalls(reply: Reply): Reply {
  const scanner = new CallScanner();
  for (const part of reply.parts) if (part.type === 'answer' || part.type === 'commentary') scanner.push(part.text);
  scanner.finish();
  if (!scanner.segments.some(({ type }) => type === 'call')) return reply;

  const written = scanner.segments.flatMap((segment): ReplyPart[] => {
    if (segment.type === 'call') return [callFrom(segment, reply.stop)];
    return segment.text.trim() ? [{ type: 'commentary', text: segment.text.trim(), source: 'text' }] : [];
  });
  const kept = (kind: ReplyPart['type']) => reply.parts.filter(({ type }) => type === kind);
  // The provider's own items are left out: they hold the raw text, with any results that the model invented.
  const { origin, stop, usage } = reply;
  return { origin, stop, usage, parts: [...kept('reasoning'), ...written, ...kept('call')] };
}

export async function completeWithTextCalls(request: ModelRequest, onDelta: OnDelta, send: Send): Promise<Reply> {
  if (request.tools.length === 0) return send(requestAsText(request), onDelta, () => {});
  let translate = translateDeltas(onDelta);
  const restart = () => {
    translate = translateDeltas(onDelta);
  };
  return readCalls(await send(requestAsText(request), (delta) => translate(delta), restart));
}
