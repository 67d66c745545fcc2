// Every request to a forge goes through here. This is the only place where a token is put on one.
import { proxiedFetch } from '../../platform/network.ts';
import type { ForgeKind } from '../../protocol/forge.ts';
import { Problem } from '../../protocol/problem.ts';
import { parseObject } from '../../protocol/text/parse-object.ts';
import { type Redactor, redactorOf } from '../../safety/secrets/redact.ts';
import type { Login } from './forge.ts';
import { logEnd } from './job-log.ts';
import { RateLimits } from './rate-limits.ts';
import { type Asked, notAnApi, refusal, saidIn, unreachable } from './refusals.ts';

export const bounds = { seconds: 30, logSeconds: 120, redirects: 5, answerBytes: 32e6, keptCharacters: 8e6 };

interface Answer {
  text: string;
  status: number;
  headers: Headers;
}

async function readWhole({ body }: Response, host: string): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > bounds.answerBytes) throw new Problem('forge.too-long', `An answer of ${host} is too large to read.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function isJson({ text, headers }: Answer): boolean {
  try {
    JSON.parse(text);
    return /json/.test(headers.get('content-type') ?? '');
  } catch {
    return false;
  }
}

/** One login at one API. Nothing is ever retried. */
export class Connection {
  readonly host: string;
  readonly api: string;
  readonly #kind: ForgeKind;
  readonly #token: string;
  readonly #redact: Redactor;
  readonly #limits: RateLimits;
  /** The answers that had an ETag, by address, with the most recently used last. */
  readonly #kept = new Map<string, Answer>();

  /** The token goes only to addresses under `api`. */
  constructor(kind: ForgeKind, api: string, { site, token }: Login) {
    this.host = new URL(site).host;
    this.api = api;
    this.#kind = kind;
    this.#token = token;
    this.#redact = redactorOf([token]);
    this.#limits = new RateLimits(this.host);
  }

  /** A `fetch` for JSON, whose every failure is a Problem. GraphQL is used only to read. */
  readonly fetch = async (address: string, init: RequestInit = {}): Promise<Response> => {
    const isGet = (init.method ?? 'GET') === 'GET';
    const isQuery = address.endsWith('/graphql');
    const asked = { kind: this.#kind, host: this.host, writes: !isGet && !isQuery };
    const kept = isGet ? this.#kept.get(address) : undefined;
    const headers = new Headers(init.headers);
    if (kept) headers.set('if-none-match', kept.headers.get('etag') ?? '');
    try {
      const signal = AbortSignal.timeout(bounds.seconds * 1000);
      const response = await this.#follow(address, { ...init, headers, signal }, asked);
      const answer = response.status === 304 && kept ? kept : await this.#read(address, response, asked);
      if (answer.text && !isJson(answer)) throw notAnApi(asked);
      // GraphQL reports its errors in an answer that says 200.
      const said = isQuery && parseObject(answer.text)?.errors ? saidIn(answer.text) : '';
      this.#limits.heed(new URL(address), response, said);
      if (said) throw refusal(asked, { headers: answer.headers, status: /not resolve/.test(said) ? 404 : 403 }, said);
      if (isGet && answer.headers.has('etag')) this.#keep(address, answer);
      return new Response(answer.text || null, answer);
    } catch (error) {
      throw unreachable(asked, error);
    }
  };

  /** A text such as a file. */
  text(address: string): Promise<string> {
    return this.#download(address, false, (response) => readWhole(response, this.host));
  }

  /** The end of a job's log. GitHub keeps logs on another host, which is asked without the token. */
  log(address: string): Promise<string> {
    return this.#download(address, this.#kind === 'github', logEnd);
  }

  async #download(address: string, mayLeave: boolean, read: (response: Response) => Promise<string>) {
    const asked = { kind: this.#kind, host: this.host, writes: false };
    try {
      const signal = AbortSignal.timeout(bounds.logSeconds * 1000);
      const response = await this.#follow(address, { signal }, asked, mayLeave);
      if (!response.ok) await this.#read(address, response, asked);
      return this.#redact(await read(response));
    } catch (error) {
      throw unreachable(asked, error);
    }
  }

  async #follow(address: string, init: RequestInit, asked: Asked, mayLeave = false): Promise<Response> {
    let url = new URL(address);
    let hasLeft = false;
    this.#limits.expectRoom(url);
    for (let hop = 0; hop <= bounds.redirects; hop++) {
      hasLeft ||= !url.href.startsWith(`${this.api}/`);
      if (hasLeft && !(mayLeave && ['https:', new URL(this.api).protocol].includes(url.protocol))) {
        const way = 'If the server has moved, change the remote and sign in there.';
        throw new Problem(
          'forge.refused',
          `${this.host} points outside its API, to ${url.origin}, which does not get your token. ${way}`,
        );
      }
      const headers = new Headers(init.headers);
      if (!hasLeft) headers.set('authorization', `token ${this.#token}`);
      const response = await proxiedFetch(url, { ...init, headers, redirect: 'manual' });
      const location = response.headers.get('location');
      if (!location || ![301, 302, 303, 307, 308].includes(response.status)) return response;
      await response.body?.cancel();
      // Only 307 and 308 say that the write has not been done.
      if (asked.writes && response.status < 307) {
        throw new Problem('forge.refused', 'The repository has moved. Give its new address to "git remote set-url".');
      }
      url = new URL(location, url);
    }
    throw notAnApi(asked);
  }

  /** Throws unless the request has succeeded. */
  async #read(address: string, response: Response, asked: Asked): Promise<Answer> {
    const { ok, status, headers } = response;
    const text = this.#redact(await readWhole(response, this.host));
    if (ok) return { text, status, headers };
    const said = saidIn(text);
    this.#limits.heed(new URL(address), response, said);
    if (status < 500 && /html/.test(headers.get('content-type') ?? '')) throw notAnApi(asked);
    throw refusal(asked, response, said);
  }

  #keep(address: string, answer: Answer): void {
    this.#kept.delete(address);
    this.#kept.set(address, answer);
    let size = [...this.#kept.values()].reduce((sum, { text }) => sum + text.length, 0);
    for (const [oldest, { text }] of this.#kept) {
      if (size <= bounds.keptCharacters) break;
      this.#kept.delete(oldest);
      size -= text.length;
    }
  }
}

const connections = new Map<string, { token: string; connection: Connection }>();

/** Projects share a connection while the token stays the same, since its limits are the login's. */
export function connectionTo(kind: ForgeKind, api: string, login: Login): Connection {
  const known = connections.get(api);
  const connection = known?.token === login.token ? known.connection : new Connection(kind, api, login);
  connections.set(api, { token: login.token, connection });
  return connection;
}
