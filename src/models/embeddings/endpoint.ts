// Asks a server that speaks OpenAI's embeddings API. The texts, which are the user's code, are sent there.
import { buffer } from 'node:stream/consumers';
import { APIConnectionError, APIError, OpenAI } from 'openai';
import { z } from 'zod';
import { adoptSnapshot } from '../../platform/network/sources.ts';
import { untimedRequest } from '../../platform/network.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import { authenticating } from '../accounts/account.ts';
import { quote } from '../diagnosis.ts';
import { answeredFailure } from '../failure.ts';
import { type Embedder, type EndpointSpec, toUnitLength } from './embedder.ts';

/** Text Embeddings Inference takes no more by default. */
const batchSize = 32;
/** The server's tokenizer is unknown, and code has short tokens. */
const charactersPerToken = 3;
/** A text that is still refused at this length is not refused for its length. */
const shortText = 200;
const tooLarge =
  /too (long|large|many (tokens|inputs))|context.(length|size|window)|(maximum|less than).*tokens|batch.size/i;

const answerSchema = z.object({
  data: z.array(z.object({ index: z.number().optional(), embedding: z.array(z.number()).min(1) })),
});

function clientOf(spec: EndpointSpec): OpenAI {
  // The SDK would add headers from OPENAI_* variables, whatever the host, so only these go out.
  const headers = { 'content-type': 'application/json', accept: 'application/json', ...authenticating(spec) };
  return new OpenAI({
    baseURL: spec.baseUrl,
    apiKey: 'placeholder',
    maxRetries: 3,
    timeout: 120_000,
    logLevel: 'off',
    async fetch(url, init) {
      const signal = init?.signal ?? new AbortController().signal;
      const answer = await untimedRequest(String(url), { method: 'POST', headers, body: String(init?.body), signal });
      return new Response(await buffer(answer.body), answer);
    },
  });
}

function problemOf(error: unknown, spec: EndpointSpec): Problem {
  const failed = (fault: string, way: string) =>
    new Problem('embeddings.endpoint', `The embeddings endpoint at ${new URL(spec.baseUrl).host} ${fault}. ${way}`);
  const check = (what: string) => `Check ${what} in Settings, under Code search.`;
  if (error instanceof APIConnectionError) {
    if (error.cause instanceof Problem) return error.cause;
    return failed(`cannot be reached (${causeOf(error.cause ?? error)})`, check('that it is running, and its address'));
  }
  if (!(error instanceof APIError)) return failed('sent no vectors', check('the address, which usually ends in /v1,'));
  const { status = 0 } = error;
  const said = `(${quote(answeredFailure(error.message), spec)})`;
  if (status === 401 || status === 403) return failed(`refused the key ${said}`, check('the key'));
  if (status === 429 || status >= 500) return failed(`is busy or failing ${said}`, 'Try again later.');
  return failed(`refused the request ${said}`, check('the address and the model’s name'));
}

export async function openEndpoint(spec: EndpointSpec, opening?: AbortSignal): Promise<Embedder> {
  const leaveNetwork = spec.network && adoptSnapshot(spec.network);
  const client = clientOf(spec);
  let dimensions: number | undefined;

  /** What is too large for the server is sent again in halves: first the batch, and then a single text is cut. */
  async function ask(input: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    let vectors: Float32Array[];
    try {
      const answer = await client.embeddings.create({ model: spec.model, input, encoding_format: 'float' }, { signal });
      const { data } = answerSchema.parse(answer);
      if (data.length !== input.length) throw new Error('Some vectors are missing.');
      data.sort((one, other) => (one.index ?? 0) - (other.index ?? 0));
      vectors = data.map(({ embedding }) => toUnitLength(Float32Array.from(embedding)));
    } catch (error) {
      signal?.throwIfAborted();
      const [first = ''] = input;
      const isTooLarge =
        error instanceof APIError && error.status !== 429 && (error.status === 413 || tooLarge.test(error.message));
      if (!isTooLarge || (input.length === 1 && first.length <= shortText)) throw problemOf(error, spec);
      if (input.length === 1) return ask([first.slice(0, first.length / 2).toWellFormed()], signal);
      const half = input.length / 2;
      return [...(await ask(input.slice(0, half), signal)), ...(await ask(input.slice(half), signal))];
    }
    dimensions ??= vectors[0]?.length;
    if (vectors.every(({ length }) => length === dimensions)) return vectors;
    throw new Problem('embeddings.endpoint', `The vectors of "${spec.model}" have changed their size. Try again.`);
  }

  const close = async () => leaveNetwork?.();
  const [sample] = await ask(['a'], opening).catch((error) => close().then(() => Promise.reject(error)));
  return {
    id: spec.id,
    dimensions: sample?.length ?? 0,
    mostTokens: spec.mostTokens,
    async embed(texts, role, signal) {
      // Servers refuse an empty text, and half of a surrogate pair.
      const input = texts.map(
        (text) => (spec.prefixes[role] + text).slice(0, spec.mostTokens * charactersPerToken).toWellFormed() || ' ',
      );
      const vectors: Float32Array[] = [];
      for (let from = 0; from < input.length; from += batchSize)
        vectors.push(...(await ask(input.slice(from, from + batchSize), signal)));
      return vectors;
    },
    close,
  };
}
