// One live link to a server. This file and what it imports hold the SDK, and are loaded only when a server is on.
import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { extractWWWAuthenticateParams, UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport, SseError } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  ErrorCode,
  McpError,
  PromptListChangedNotificationSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../../package.json' with { type: 'json' };
import type { Keys } from '../models/keys.ts';
import type { Environment } from '../platform/login-environment.ts';
import { proxiedFetch } from '../platform/network.ts';
import { causeOf, describeProblem, Problem } from '../protocol/problem.ts';
import { systemFault } from '../protocol/system-faults.ts';
import { type Catalogue, readCatalogue } from './catalogue.ts';
import type { Definition } from './config/definition.ts';
import { isForeignAnswer, statusFault } from './http-faults.ts';
import { Login } from './login.ts';
import type { Reaper, WatchedTree } from './reaper.ts';

export interface ServerContext {
  root: string;
  keys: Keys;
  reaper: Reaper;
  environment(): Promise<Environment>;
}

interface Listener {
  printed(text: string): void;
  listChanged(): void;
  lost(problem: Problem): void;
}

/** How long a closing server has to exit, or to confirm the end of its session. */
const closeMs = 200;
const pingMs = 10_000;
const largestMessage = 64 * 2 ** 20;

const statusOf = (error: unknown) =>
  error instanceof StreamableHTTPError || error instanceof SseError ? error.code : undefined;

export class Connection {
  readonly login?: Login;
  client = new Client({ name: 'sightline', version });
  readonly #name: string;
  readonly #definition: Definition;
  readonly #context: ServerContext;
  readonly #listener: Listener;
  readonly #closed = new AbortController();
  #tree?: WatchedTree;
  #challenged = false;
  #probing = false;

  /** `definition` has its variables filled in. */
  constructor(name: string, definition: Definition, context: ServerContext, listener: Listener) {
    this.#name = name;
    this.#definition = definition;
    this.#context = context;
    this.#listener = listener;
    const { url, headers, oauth } = definition;
    const hasOwnToken = Object.keys(headers).some((header) => header.toLowerCase() === 'authorization');
    if (url && !hasOwnToken) this.login = new Login(context.keys, url, oauth);
  }

  async open(): Promise<Catalogue> {
    const { command, url = '' } = this.#definition;
    await (command ? this.#spawn(command) : this.#reach(url));
    const { client } = this;
    client.onclose = () => this.#listener.lost(this.explain(new McpError(ErrorCode.ConnectionClosed, '')));
    if (!command) client.onerror = (error) => void this.#probe(error);
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#listener.listChanged());
    client.setNotificationHandler(PromptListChangedNotificationSchema, () => this.#listener.listChanged());
    return this.catalogue();
  }

  catalogue(): Promise<Catalogue> {
    return readCatalogue(this.client, this.#name, this.#definition);
  }

  /** The link still works after `mcp.refused` and `mcp.timeout`. After `mcp.forgotten`, the request has not run. */
  explain(error: unknown): Problem {
    if (error instanceof Problem) return error;
    const { command, callSeconds } = this.#definition;
    const { message } = describeProblem(error);
    if (error instanceof McpError) {
      if (error.code === ErrorCode.RequestTimeout) {
        return new Problem('mcp.timeout', `It did not answer within ${callSeconds} s.`);
      }
      // Servers use the same code for errors of their own, after which the transport is still there.
      return error.code === ErrorCode.ConnectionClosed && !this.client.transport
        ? new Problem('mcp.lost', command ? 'Its process ended.' : 'The connection closed.')
        : new Problem('mcp.refused', message);
    }
    if (this.#challenged || error instanceof UnauthorizedError) {
      return this.login
        ? new Problem('mcp.sign-in', 'It needs you to sign in, under Settings in the window.')
        : new Problem('mcp.lost', 'It refused the Authorization header (HTTP 401). Check the token.');
    }
    const status = statusOf(error);
    if (status && status >= 300) {
      const code = status === 404 || (status === 400 && /session/i.test(message)) ? 'mcp.forgotten' : 'mcp.lost';
      return new Problem(code, statusFault(status, message));
    }
    if (!command && isForeignAnswer(error)) {
      // Once the server has connected, one malformed answer does not mean that the link is lost.
      return this.client.getServerVersion()
        ? new Problem('mcp.refused', 'Its answer was not in the form that MCP asks for.')
        : new Problem(
            'mcp.lost',
            'What answers at this URL is not an MCP server. Check its path, which often ends in /mcp.',
          );
    }
    const { code, cause } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') {
      const remedy = /^\w+ /.test(command ?? '')
        ? 'Put its arguments in "args".'
        : 'Install it, or give its full path.';
      return new Problem('mcp.lost', `${command} was not found. ${remedy}`);
    }
    if (cause instanceof Error) {
      const way = systemFault(cause)?.way ?? 'Check its URL.';
      return new Problem('mcp.lost', `It could not be reached (${causeOf(cause)}). ${way}`);
    }
    return new Problem(error instanceof SseError ? 'mcp.lost' : 'mcp.refused', message);
  }

  ping(): Promise<Problem | undefined> {
    return this.client.ping({ timeout: Math.min(pingMs, this.#definition.startupSeconds * 1000) }).then(
      () => undefined,
      (failure) => this.explain(failure),
    );
  }

  async close(): Promise<void> {
    this.#closed.abort();
    const { client } = this;
    client.onclose = client.onerror = undefined;
    const { transport } = client;
    const leaving = transport instanceof StreamableHTTPClientTransport ? transport.terminateSession() : client.close();
    await Promise.race([leaving.catch(() => {}), sleep(closeMs)]);
    await this.#tree?.end();
    await client.close();
  }

  async #spawn(command: string): Promise<void> {
    const { args, env, cwd: written = '.' } = this.#definition;
    const { root, reaper, environment } = this.#context;
    const cwd = path.resolve(root, written);
    if (!fs.existsSync(cwd)) throw new Problem('mcp.lost', `Its folder, ${cwd}, does not exist.`);
    const inherited = await environment();
    this.#closed.signal.throwIfAborted();
    const tree = await reaper.watch();
    this.#tree = tree;
    const transport = new StdioClientTransport({
      command,
      args,
      cwd,
      env: { ...inherited, ...env, ...tree.mark },
      stderr: 'pipe',
      maxBufferSize: largestMessage,
    });
    (transport.stderr as Readable).setEncoding('utf8').on('data', (text: string) => this.#listener.printed(text));
    const connecting = this.#connect(transport);
    if (transport.pid) tree.started(transport.pid);
    await connecting;
  }

  async #reach(address: string): Promise<void> {
    const { type, headers } = this.#definition;
    const url = URL.parse(address);
    if (!url || !/^https?:$/.test(url.protocol))
      throw new Problem('mcp.lost', 'Its URL must start with http or https.');
    const options = {
      authProvider: await this.login?.provider(),
      requestInit: { headers },
      fetch: (to: string | URL, init?: RequestInit) => this.#fetch(to, init, url),
    };
    if (type === 'sse') return this.#connect(new SSEClientTransport(url, options));
    try {
      await this.#connect(new StreamableHTTPClientTransport(url, options));
    } catch (error) {
      // This is how a server of the older transport answers. If it is not one, the first error says more.
      if (![400, 404, 405].includes(statusOf(error) ?? 0)) throw error;
      this.client = new Client({ name: 'sightline', version });
      await this.#connect(new SSEClientTransport(url, options)).catch(() => Promise.reject(error));
    }
  }

  #connect(transport: Parameters<Client['connect']>[0]): Promise<void> {
    this.#closed.signal.throwIfAborted();
    // This is twice the caller's limit, so that the caller's, which covers listing too, expires first.
    return this.client.connect(transport, { timeout: this.#definition.startupSeconds * 2000 });
  }

  async #fetch(to: string | URL, init: RequestInit | undefined, server: URL): Promise<Response> {
    const response = await proxiedFetch(to, init);
    if (response.status === 401) {
      this.#challenged = true;
      const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
      if (this.login && (resourceMetadataUrl || scope)) this.login.challenge = { resourceMetadataUrl, scope };
    } else if (String(to) === server.href) this.#challenged = false;
    return response;
  }

  /** Pings after a stream error, which fails no request, so that calls to a dead server do not wait out their time. */
  async #probe(error: Error): Promise<void> {
    // The older transport would reconnect into a session that was never initialised.
    if (error instanceof SseError) return this.#listener.lost(new Problem('mcp.lost', 'The connection closed.'));
    if (this.#probing) return;
    this.#probing = true;
    const problem = await this.ping();
    this.#probing = false;
    if (problem && !['mcp.refused', 'mcp.timeout'].includes(problem.code)) this.#listener.lost(problem);
  }
}
