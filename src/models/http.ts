// One HTTP request straight to a model's server. A step's body is the whole history, and Node's fetch would copy it
// three times.
import { addAbortListener } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';

export interface Question {
  method?: string;
  headers: Record<string, string>;
  /** In pieces: joining them at every step would keep the garbage collector busy. */
  body?: Buffer[];
  signal: AbortSignal;
}

export interface Answer extends Pick<Response, 'status' | 'statusText' | 'headers'> {
  body: AsyncIterable<Uint8Array> | null;
}

const connectMs = 10_000;
/** How long the end of a body may trail its reader's last word before the connection is given up. */
const trailingMs = 1000;
const redirects = [301, 302, 303, 307, 308];
const bodiless = [204, 205, 304];
const decoders = new Map<unknown, 'createUnzip' | 'createBrotliDecompress'>([
  ['gzip', 'createUnzip'],
  ['deflate', 'createUnzip'],
  ['br', 'createBrotliDecompress'],
]);

/**
 * Resolves once the headers have come, or to undefined when they redirect.
 * An abort fails the request, or its body, with the signal's reason.
 */
export async function directRequest(url: string, question: Question): Promise<Answer | undefined> {
  const message = await send(url, question);
  const { statusCode: status = 0, statusMessage: statusText = '' } = message;
  const headers = new Headers(Object.entries(message.headers).map(([name, value]) => [name, String(value)]));
  if (![...redirects, ...bodiless].includes(status)) {
    return { status, statusText, headers, body: bodyOf(message, question.signal) };
  }
  message.destroy();
  return redirects.includes(status) ? undefined : { status, statusText, headers, body: null };
}

function send(url: string, question: Question): Promise<IncomingMessage> {
  const { method, headers, body = [], signal } = question;
  signal.throwIfAborted();
  const secure = new URL(url).protocol === 'https:';
  const http = process.getBuiltinModule(secure ? 'node:https' : 'node:http');
  const length = body.reduce((sum, piece) => sum + piece.length, 0);
  const request = http.request(url, {
    method,
    headers: { ...headers, 'accept-encoding': 'identity', ...(length > 0 && { 'content-length': length }) },
  });
  const listener = addAbortListener(signal, () => request.destroy(signal.reason));
  request.on('socket', (socket) => {
    if (!socket.connecting) return;
    const giveUp = () => request.destroy(Object.assign(new Error('no answer'), { code: 'ETIMEDOUT' }));
    const timer = setTimeout(giveUp, connectMs);
    for (const event of [secure ? 'secureConnect' : 'connect', 'close']) socket.once(event, () => clearTimeout(timer));
  });
  return new Promise<IncomingMessage>((resolve, reject) => {
    request.on('response', resolve).on('error', reject);
    for (const piece of body) request.write(piece);
    request.end();
  })
    .finally(() => listener[Symbol.dispose]())
    .catch((error: NodeJS.ErrnoException) => {
      // A server may close an idle connection just as it is used again.
      if (request.reusedSocket && (error.code === 'ECONNRESET' || error.code === 'EPIPE')) return send(url, question);
      throw error;
    });
}

/** Some gateways compress although they were asked not to. */
function decoded(message: IncomingMessage): Readable {
  const decoder = decoders.get(message.headers['content-encoding']);
  if (!decoder) return message;
  // A failure reaches the reader through the last stream.
  return process
    .getBuiltinModule('node:stream')
    .pipeline(message, process.getBuiltinModule('node:zlib')[decoder](), () => {});
}

/** A reader may stop at the last event. What is left is then drained, so that the connection serves the next step. */
function bodyOf(message: IncomingMessage, signal: AbortSignal): AsyncIterable<Uint8Array> {
  const listener = addAbortListener(signal, () => message.destroy(signal.reason));
  return (async function* () {
    const body = decoded(message);
    try {
      yield* body.iterator({ destroyOnReturn: false });
    } finally {
      listener[Symbol.dispose]();
      body.resume();
      if (!message.complete) setTimeout(() => message.destroy(), trailingMs).unref();
    }
  })();
}
