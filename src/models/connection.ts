// One attempt's link to a server. The SDKs make their requests through it.
import type { Purpose } from '../protocol/events/conversation.ts';
import { expectResponseWithinLimit } from '../protocol/limits.ts';
import { causeOf, Problem } from '../protocol/problem.ts';
import { answeredFailure, Failure } from './failure.ts';
import { type Answer, directRequest, type Question } from './http.ts';
import type { Endpoint } from './target.ts';

/** The SDKs add headers from OPENAI_* and ANTHROPIC_* variables, whatever the host. Only these go out. */
const sentHeaders = ['accept', 'content-type', 'user-agent', 'anthropic-version', 'anthropic-beta'];
const droppedConnection = ['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_HEADERS_TIMEOUT'];

interface Options {
  key?: string;
  purpose?: Purpose;
  signal?: AbortSignal;
  stallMs: number;
}

let proxy: RequestInit['dispatcher'];

/** Plain HTTP is a server nearby, and is always reached directly. */
const mayUseProxy = (url: string) => url.startsWith('https:') && (process.env.https_proxy || process.env.HTTPS_PROXY);

/** Node's fetch ignores HTTPS_PROXY. */
export async function proxiedFetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  if (mayUseProxy(String(url))) {
    const { EnvHttpProxyAgent } = await import('undici');
    // Node's copy of undici's types is a little older than the package's.
    proxy ??= new EnvHttpProxyAgent() as unknown as typeof proxy;
    return fetch(url, { ...init, dispatcher: proxy });
  }
  return fetch(url, init);
}

/** Proxies and redirects are left to fetch. */
async function ask(url: string, question: Question): Promise<Answer> {
  const direct = mayUseProxy(url) ? undefined : await directRequest(url, question);
  return direct ?? proxiedFetch(url, { ...question, body: question.body && Buffer.concat(question.body) });
}

function networkFailure(error: unknown): Failure {
  const { code = '' } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  if (droppedConnection.includes(code)) return new Failure('cut', 'the connection was dropped');
  return new Failure('unreachable', causeOf((error as Error).cause ?? error), { codes: code });
}

/** The SDKs keep only error bodies of their own provider's shape, so the body is read here. */
async function responseFailure(response: Response): Promise<Failure> {
  const text = (await response.text()).trim();
  try {
    const body = JSON.parse(text);
    if (!response.ok || body.error) return answeredFailure(body, response);
  } catch {
    if (!response.ok) return answeredFailure(text.startsWith('<') ? '' : text, response);
  }
  return new Failure('foreign', `it sent ${response.headers.get('content-type')}`);
}

export class Connection {
  readonly #stop = new AbortController();
  readonly #watchdog: NodeJS.Timeout;
  /** The first thing that went wrong. What an SDK throws afterwards is only its echo. */
  #failure?: Failure | Problem;
  #body?: Buffer[];

  constructor(
    private readonly endpoint: Endpoint,
    private readonly options: Options,
  ) {
    this.#watchdog = setTimeout(() => {
      this.#failure ??= new Failure('stalled', `nothing came for ${options.stallMs / 1000} s`);
      this.#stop.abort();
    }, options.stallMs);
  }

  /** The caller's own, for an adapter that has no server. A slow computer's silence is not a stall. */
  get signal(): AbortSignal {
    return this.options.signal ?? this.#stop.signal;
  }

  async anthropic() {
    const { Anthropic } = await import('@anthropic-ai/sdk');
    return new Anthropic({ ...this.#clientOptions(), streamIdleTimeout: null });
  }

  async openAi() {
    const { OpenAI } = await import('openai');
    return new OpenAI({ ...this.#clientOptions(), adminAPIKey: null, organization: null, project: null });
  }

  /** The SDK's options for a request whose JSON is already encoded. It gets a placeholder, and `#fetch` sends this. */
  sending(body: Buffer[]): { body: object } {
    this.#body = body;
    // OpenAI's SDK looks here to know how the reply will come.
    return { body: { stream: true } };
  }

  /** What a thrown value says about the server. A Problem, or a bug, is thrown again. */
  explain(error: unknown): Failure {
    if (error instanceof Problem) throw error;
    if (this.#failure instanceof Problem) throw this.#failure;
    if (this.#failure) return this.#failure;
    if (error instanceof Failure) return error;
    if (error instanceof SyntaxError) return new Failure('cut', 'the reply was garbled');
    // Both SDKs throw an error event as an APIError that holds it.
    if (error instanceof Error && 'error' in error) return answeredFailure(error.error ?? error.message);
    throw error;
  }

  close(): void {
    clearTimeout(this.#watchdog);
    this.#stop.abort();
  }

  /** The placeholder key keeps an SDK from looking for credentials of its own; `#fetch` sends the real one. */
  #clientOptions() {
    // The time spent loading the SDK was not the server's.
    this.#watchdog.refresh();
    return {
      baseURL: this.endpoint.baseUrl,
      apiKey: 'placeholder',
      maxRetries: 0,
      logLevel: 'off' as const,
      fetch: this.#fetch,
    };
  }

  readonly #fetch = async (url: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const { key, purpose, signal } = this.options;
    const headers = Object.fromEntries([...new Headers(init.headers)].filter(([name]) => sentHeaders.includes(name)));
    if (purpose) headers['x-sightline-purpose'] = purpose;
    if (key) headers.authorization = `Bearer ${key}`;
    const signals = AbortSignal.any([this.#stop.signal, signal, init.signal].filter((each) => each != null));
    try {
      const answer = await ask(String(url), { method: init.method, headers, body: this.#body, signal: signals });
      const response = new Response(answer.body && ReadableStream.from(this.#watch(answer.body)), answer);
      const unexpected = init.method === 'POST' ? /json|html/ : /html/;
      if (response.ok && !unexpected.test(response.headers.get('content-type') ?? '')) return response;
      throw await responseFailure(response);
    } catch (error) {
      this.#failure ??= error instanceof Failure ? error : networkFailure(error);
      throw error;
    }
  };

  /** Any bytes, a keep-alive's too, show that the server is still at work. */
  async *#watch(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let size = 0;
    try {
      for await (const bytes of body) {
        size += bytes.length;
        expectResponseWithinLimit(size);
        this.#watchdog.refresh();
        yield bytes;
      }
    } catch (error) {
      if (error instanceof Problem) this.#failure ??= error;
      if ((error as Error).name !== 'AbortError') this.#failure ??= new Failure('cut', 'the connection was dropped');
      throw error;
    }
  }
}
