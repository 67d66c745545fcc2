// Meets the browser's redirect at the end of an OAuth sign-in, on a loopback port.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { describeProblem, Problem } from '../protocol/problem.ts';

const signInMs = 10 * 60_000;

/** The ports on which this process waits for a sign-in. */
export const redirectPorts = new Set<number>();

const queryOf = (address: string) => new URLSearchParams(address.trim().replace(/^[^?]*|#.*/g, ''));

export class BrowserRedirect {
  /** Aborts when the caller stops the sign-in, or its time has run out. */
  readonly signal: AbortSignal;
  readonly #server = http.createServer((request, response) => this.#answer(request, response));
  #awaited?: { state: string; redeem(query: URLSearchParams): Promise<unknown> };

  constructor(stop: AbortSignal) {
    const late = new AbortController();
    const timedOut = new Problem('sign-in.late', 'The sign-in was not finished in time.');
    const timer = setTimeout(() => late.abort(timedOut), signInMs).unref();
    this.#server.on('close', () => clearTimeout(timer));
    this.signal = AbortSignal.any([stop, late.signal]);
  }

  /** Returns the port. */
  async listen(port = 0): Promise<number> {
    await once(this.#server.listen(port, '127.0.0.1'), 'listening', { signal: this.signal });
    const taken = (this.#server.address() as AddressInfo).port;
    redirectPorts.add(taken);
    this.#server.once('close', () => redirectPorts.delete(taken));
    return taken;
  }

  /** Settles as `redeem` does, which is called at most once, or with the signal's reason. The port is closed then. */
  async wait<Result>(state: string, redeem: (query: URLSearchParams) => Promise<Result>): Promise<Result> {
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    this.#awaited = {
      state,
      redeem(query) {
        resolve(redeem(query));
        return promise;
      },
    };
    this.signal.addEventListener('abort', () => reject(this.signal.reason));
    if (this.signal.aborted) reject(this.signal.reason);
    return promise.finally(() => this.close());
  }

  /**
   * Takes the address to which the browser was sent. Anything on this computer can reach the port, so one without the
   * right `state` changes nothing, and the result is undefined.
   */
  arrive(address: string): Promise<unknown> | undefined {
    const [awaited, query] = [this.#awaited, queryOf(address)];
    if (!awaited || query.get('state') !== awaited.state) return undefined;
    this.#awaited = undefined;
    return awaited.redeem(query);
  }

  close(): void {
    this.#awaited = undefined;
    this.#server.close();
  }

  #answer(request: http.IncomingMessage, response: http.ServerResponse): void {
    const say = (status: number, text: string) =>
      response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', connection: 'close' }).end(text);
    const redeemed = this.arrive(request.url ?? '');
    if (!redeemed) say(400, 'This is not the sign-in that Sightline is waiting for.');
    redeemed?.then(
      () => say(200, 'You are signed in. Close this tab and go back to Sightline.'),
      (error) => say(400, describeProblem(error).message),
    );
  }
}
