// What the scripted server's three wires share.
import { createHash, randomBytes } from 'node:crypto';

export class Refusal extends Error {
  /** `answer` is { status?, type?, code?, message }. */
  constructor(answer) {
    super(answer.message);
    this.answer = answer;
  }
}

export function check(holds, message, status = 400) {
  if (!holds) throw new Refusal({ status, message });
}

export const withoutMarkers = (value) =>
  JSON.stringify(value ?? null, (name, inner) => (name === 'cache_control' ? undefined : inner));

export const digest = (...values) => createHash('sha256').update(withoutMarkers(values)).digest('hex').slice(0, 24);

export const newId = (prefix) => prefix + randomBytes(8).toString('hex');

/** A text in the pieces that it streams in. */
export const fragments = (text = '') => text.match(new RegExp(`.{1,${Math.max(12, text.length >> 5)}}`, 'gsu')) ?? [];

export const argumentsOf = (call) => call.raw ?? JSON.stringify(call.args ?? {});

export const blocksOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

/** The wire-neutral form of some content. Images are data URLs. */
export function readContent(content) {
  const blocks = blocksOf(content);
  const text = blocks.flatMap((block) => block.text ?? []).join('\n\n');
  const images = blocks.flatMap(({ source, image_url: link }) =>
    source ? `data:${source.media_type};base64,${source.data}` : (link?.url ?? link ?? []),
  );
  return images.length > 0 ? { text, images } : { text };
}

/** The wire-neutral form of a call. `args` is absent when the text is not JSON. */
export function readCall(id, name, raw) {
  try {
    return { id, name, raw, args: JSON.parse(raw) };
  } catch {
    return { id, name, raw };
  }
}

/** Every call has one result before the conversation goes on, and every result has a call. */
export function checkPairing(messages, wording) {
  const seen = new Set();
  const open = new Set();
  for (const message of [...messages, { role: 'user' }]) {
    if (message.role === 'tool') {
      check(open.delete(message.callId), wording.orphan(message.callId));
      continue;
    }
    check(open.size === 0, wording.unanswered([...open].join(', ')));
    for (const { id, name } of message.calls ?? []) {
      check(/^[\w-]{1,128}$/.test(name), `A call's name should match pattern '^[a-zA-Z0-9_-]+$': "${name}"`);
      check(/^[\w:.-]{1,64}$/.test(id) && !seen.has(id), `tool call ids must be unique and well formed: "${id}"`);
      seen.add(id);
      open.add(id);
    }
  }
}

export const namedFrame = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

export const openAiError = ({ type = 'invalid_request_error', code = null, message }) => ({
  error: { message, type, param: null, code },
});

export const openAiUnknownModel = (id) => ({
  code: 'model_not_found',
  message: `The model \`${id}\` does not exist or you do not have access to it.`,
});
