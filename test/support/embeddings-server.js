// An OpenAI-style embeddings endpoint on loopback. A text's vector is its bag of words, and synonyms count as one word.
import { hash } from 'node:crypto';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { listenOnNewPort } from './scripted-server.js';

const dimensions = 256;

export const synonyms = [
  ['delete', 'remove', 'erase', 'discard'],
  ['retry', 'again', 'backoff', 'reattempt'],
  ['login', 'authenticate', 'signin', 'password'],
  ['money', 'price', 'invoice', 'payment', 'cost'],
  ['picture', 'image', 'photo', 'thumbnail'],
  ['car', 'automobile', 'vehicle'],
];
const fillers = 'a an the is are of to in it we do how where what const let function def return export'.split(' ');

/** Names in camelCase and snake_case are taken apart, and a plural is its singular. */
export function toyVector(text) {
  const vector = new Array(dimensions).fill(0);
  const words = (text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
  for (const word of words.filter((each) => !fillers.includes(each)).map((each) => each.replace(/s$/, ''))) {
    const group = synonyms.findIndex((list) => list.includes(word));
    const spare = dimensions - synonyms.length;
    vector[group >= 0 ? spare + group : hash('sha256', word, 'buffer').readUInt16BE() % spare] += group >= 0 ? 3 : 1;
  }
  return vector;
}

/**
 * Put `settings` into the user's settings to use it. `texts` has all that was embedded, and `requests` each request.
 * Set `key` to demand one, `longest` to refuse longer texts, `hold` to a promise that answers wait for, and `fault` to a
 * `{ status, headers?, body? }` that answers every request. Each of `faults` answers one.
 */
export async function startEmbeddingsServer({ key } = {}) {
  const state = { key, longest: Number.POSITIVE_INFINITY, faults: [], requests: [], texts: [] };
  const refusal = (status, message) => ({ status, body: { error: { message } } });
  function answer({ url, headers }, { model, input }) {
    if (url !== '/v1/embeddings') return refusal(404, 'Not found');
    if (state.key && headers.authorization !== `Bearer ${state.key}`)
      return refusal(401, `Incorrect API key: ${headers.authorization}`);
    if (!model?.startsWith('toy')) return refusal(404, `The model ${model} does not exist`);
    if (input.includes('')) return refusal(400, 'Input cannot be an empty string');
    if (input.some((text) => text.length > state.longest)) return refusal(400, 'The input exceeds the context length');
    state.texts.push(...input);
    const data = input.map((text, index) => ({ object: 'embedding', index, embedding: toyVector(text) }));
    // The API promises indexes, and no order.
    return { status: 200, body: { object: 'list', model, data: data.reverse() } };
  }
  const server = http.createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    state.requests.push({ headers: request.headers, body });
    await state.hold;
    const reply = state.fault ?? state.faults.shift() ?? answer(request, body);
    response.writeHead(reply.status, { 'content-type': 'application/json', 'retry-after-ms': '1', ...reply.headers });
    response.end(JSON.stringify(reply.body ?? {}));
  });
  await listenOnNewPort(server);
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return Object.assign(state, {
    baseUrl,
    dimensions,
    settings: { embeddings: { use: 'endpoint', baseUrl, model: 'toy' } },
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}
