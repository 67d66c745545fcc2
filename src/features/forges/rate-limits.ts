// Until when a forge wants no more requests of one login.
import { rateLimited } from './refusals.ts';

const longestWaitMs = 3600_000;
const unsaidWaitMs = 60_000;

/** GitHub counts searches, GraphQL and all else apart. */
const allowanceOf = ({ pathname }: URL) => /^(?:\/api(?:\/v3)?)?\/(search|graphql)\b/.exec(pathname)?.[1] ?? 'core';

export class RateLimits {
  /** By allowance. A secondary limit stops `all`. */
  readonly #until = new Map<string, number>();
  #inARow = 0;
  readonly #host: string;

  constructor(host: string) {
    this.#host = host;
  }

  expectRoom(url: URL): void {
    const until = Math.max(...['all', allowanceOf(url)].map((name) => this.#until.get(name) ?? 0));
    if (until > Date.now()) throw rateLimited(this.#host, until);
  }

  /** Takes note of an answer, and throws if it is a limit's refusal. `said` is the forge's error message, if any. */
  heed(url: URL, { status, headers }: Response, said: string): void {
    const stop = (name: string, ms: number) =>
      this.#until.set(name, Date.now() + Math.min(Math.max(ms || unsaidWaitMs, 1000), longestWaitMs));
    // The server's times are read against its own clock.
    const now = Date.parse(headers.get('date') ?? '') || Date.now();
    const retryAfter = headers.get('retry-after');
    const isSpent = headers.get('x-ratelimit-remaining') === '0';
    if (isSpent) stop(allowanceOf(url), Number(headers.get('x-ratelimit-reset') ?? Number.NaN) * 1000 - now);
    const isRefused = status === 429 || /rate limit/i.test(said) || (status === 403 && (isSpent || retryAfter));
    if (!isRefused) {
      this.#inARow = 0;
      return;
    }
    if (retryAfter) stop('all', Number(retryAfter) * 1000 || Date.parse(retryAfter) - now);
    else if (!isSpent) stop('all', unsaidWaitMs * 2 ** this.#inARow++);
    this.expectRoom(url);
  }
}
