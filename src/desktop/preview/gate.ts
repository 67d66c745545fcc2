// The proxy through which a page makes every connection. Chromium also connects with no request, as for a preconnect or
// WebRTC, so the gate opens only to where a request has been allowed. From there it follows Sightline's own proxy settings.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Dispatcher } from 'undici';
import { dispatcherAlong } from '../../platform/network/dispatchers.ts';
import { openAlong } from '../../platform/network/sockets.ts';
import { ignoreFailure } from '../../platform/workers.ts';
import { causeOf } from '../../protocol/problem.ts';
import type { Destination } from './destinations.ts';

const hopByHop = /^(connection|keep-alive|proxy-.*|transfer-encoding|upgrade|expect|te)$/;
const endToEnd = (headers: http.IncomingHttpHeaders) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !hopByHop.test(name)));

const endpointOf = ({ hostname, port, protocol }: URL) => `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;

const challenge =
  'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="Sightline"\r\nConnection: close\r\n\r\n';

export class Gate {
  /** Any program on this computer can connect to the gate, and only the page is given this name and password. */
  readonly login = ['page', randomUUID()] as const;
  readonly #server = http.createServer({ requestTimeout: 0, maxHeaderSize: 256 * 1024 });
  /** By the host and port that the page names. `fault` says why the last connection failed. */
  readonly #open = new Map<string, Destination & { fault?: string }>();
  readonly #dispatchers = new Map<string, Dispatcher>();
  readonly #tunnels = new Set<Duplex>();

  /** Returns the proxy's address. */
  async listen(): Promise<string> {
    const isPages = ({ headers }: http.IncomingMessage) =>
      headers['proxy-authorization'] === `Basic ${btoa(this.login.join(':'))}`;
    this.#server.on('request', (request, response) => {
      if (isPages(request)) this.#pass(request, response).catch(() => response.destroy());
      else request.socket.end(challenge);
    });
    this.#server.on('connect', (request, client, head) => {
      this.#tunnels.add(client.on('error', () => {}).once('close', () => this.#tunnels.delete(client)));
      if (!isPages(request)) return client.end(challenge);
      this.#tunnel(request.url ?? '', client, head).catch(() => client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n'));
    });
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** With no destination, the gate shuts to this origin. */
  set(origin: URL, destination?: Destination): void {
    if (destination) this.#open.set(endpointOf(origin), destination);
    else this.#open.delete(endpointOf(origin));
  }

  /** Chromium knows only that its proxy gave up. */
  faultOf(origin: URL): string | undefined {
    return this.#open.get(endpointOf(origin))?.fault;
  }

  close(): void {
    this.#open.clear();
    this.#server.close().closeAllConnections();
    for (const tunnel of this.#tunnels) tunnel.destroy();
    for (const dispatcher of this.#dispatchers.values()) ignoreFailure(dispatcher.destroy());
  }

  async #reach<Result>(endpoint: string, connect: (destination: Destination) => Promise<Result>): Promise<Result> {
    const destination = this.#open.get(endpoint);
    if (!destination) throw new Error('No request has been allowed to go there.');
    return connect(destination).catch((error) => {
      const latest = this.#open.get(endpoint);
      if (latest) latest.fault = causeOf(error);
      throw error;
    });
  }

  async #pass(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const asked = new URL(request.url ?? '');
    const left = new AbortController();
    response.once('close', () => left.abort());
    const hasBody = request.headers['transfer-encoding'] || Number(request.headers['content-length']) > 0;
    const answer = await this.#reach(endpointOf(asked), ({ url, route, addresses }) => {
      const key = JSON.stringify([route, addresses]);
      const dispatcher = this.#dispatchers.get(key) ?? dispatcherAlong(route, asked, addresses);
      this.#dispatchers.set(key, dispatcher);
      return dispatcher.request({
        origin: url.origin,
        path: asked.href.slice(asked.origin.length),
        method: request.method ?? 'GET',
        headers: { ...endToEnd(request.headers), host: asked.host },
        body: hasBody ? request : undefined,
        signal: left.signal,
        headersTimeout: 0,
        bodyTimeout: 0,
      });
    });
    response.writeHead(answer.statusCode, endToEnd(answer.headers)).flushHeaders();
    await pipeline(answer.body, response);
  }

  async #tunnel(endpoint: string, client: Duplex, head: Buffer): Promise<void> {
    // The page speaks TLS itself, so the scheme here is one that adds none.
    const server = await this.#reach(endpoint, ({ url, route, addresses }) =>
      openAlong(route, new URL(`tcp://${endpointOf(url)}`), addresses),
    );
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    server.write(head);
    ignoreFailure(pipeline(client, server, client));
  }
}
