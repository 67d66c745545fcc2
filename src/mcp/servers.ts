// A project's MCP servers, which all its sessions share.
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { McpState } from '../protocol/commands/mcp.ts';
import { describeProblem } from '../protocol/problem.ts';
import type { Settings } from '../protocol/settings.ts';
import type { ServerTool } from './catalogue.ts';
import { type Entry, Sources } from './config/sources.ts';
import type { ServerContext } from './connection.ts';
import { plainName } from './names.ts';
import { Reaper } from './reaper.ts';
import { orAbort, Server } from './server.ts';

interface Setup extends Omit<ServerContext, 'reaper'> {
  home: string;
  trusted(): boolean;
  userSettings(): Settings;
}

export interface Listing extends Entry {
  on: boolean;
  /** Why it does not run, if it does not. */
  held?: Extract<McpState, 'off' | 'untrusted' | 'shadowed' | 'invalid'>;
}

export class McpServers extends EventEmitter<{ change: [] }> {
  listings: Listing[] = [];
  /** The files that could not be read. */
  problems: string[] = [];
  readonly #setup: Setup;
  readonly #sources: Sources;
  readonly #reaper = new Reaper();
  readonly #running = new Map<string, Server>();
  readonly #stopping = new Set<Promise<void>>();
  #closed = false;

  constructor(setup: Setup) {
    super();
    this.#setup = setup;
    this.#sources = new Sources(setup.root, setup.home);
  }

  /** In the order of their files. */
  get running(): Server[] {
    return this.listings.flatMap(({ id }) => this.#running.get(id) ?? []);
  }

  server(id: string): Server | undefined {
    return this.#running.get(id);
  }

  /** Searches only the tools that servers have listed so far. */
  find(wireName: string): { server: Server; tool: ServerTool } | undefined {
    for (const server of this.running) {
      const tool = server.catalogue.tools.find((other) => other.wireName === wireName);
      if (tool) return { server, tool };
    }
    return undefined;
  }

  /** Starts and stops servers, in the background, to match the files, the switches and trust as they are now. */
  refresh(): void {
    if (this.#closed) return;
    const before = [this.listings, this.problems];
    this.#read();
    const wanted = new Map(this.listings.filter(({ held }) => !held).map((listing) => [listing.id, listing]));
    for (const [id, server] of this.#running) {
      if (!isDeepStrictEqual(wanted.get(id)?.definition, server.definition)) this.#stop(id, server);
    }
    for (const [id, { name, definition }] of wanted) {
      if (!definition || this.#running.has(id)) continue;
      const server = new Server(name, definition, { ...this.#setup, reaper: this.#reaper }, () => this.emit('change'));
      this.#running.set(id, server);
      server.restart();
    }
    if (!isDeepStrictEqual(before, [this.listings, this.problems])) this.emit('change');
  }

  /** Waits for connecting servers until each is `ms` old, so a silent server delays one request at most. */
  async settle(ms: number, signal: AbortSignal): Promise<void> {
    const waits = this.running.flatMap((server) => {
      const left = Math.ceil(server.startedAt + ms - Date.now());
      if (server.state !== 'connecting' || left <= 0) return [];
      return orAbort(server.connect(), AbortSignal.any([signal, AbortSignal.timeout(left)]));
    });
    await Promise.allSettled(waits);
  }

  /** Tries the remote servers that have failed, and waits up to `ms` for them. */
  async revive(ms: number, signal: AbortSignal): Promise<void> {
    const checks = this.running.filter(({ state }) => state === 'failed').map((server) => server.check());
    await orAbort(Promise.all(checks), AbortSignal.any([signal, AbortSignal.timeout(ms)])).catch(() => {});
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.removeAllListeners();
    for (const [id, server] of this.#running) this.#stop(id, server);
    await Promise.all(this.#stopping);
    this.#reaper.close();
  }

  #stop(id: string, server: Server): void {
    this.#running.delete(id);
    const stopping: Promise<void> = server.stop().finally(() => this.#stopping.delete(stopping));
    this.#stopping.add(stopping);
  }

  #read(): void {
    const { entries, problems } = this.#sources.read();
    /** If the settings or the trust cannot be read, the servers that depend on them stay off. */
    const orNothing = <T>(read: () => T): T | undefined => {
      try {
        return read();
      } catch (error) {
        problems.push(describeProblem(error).message);
        return undefined;
      }
    };
    const settings = entries.length > 0 ? orNothing(this.#setup.userSettings) : undefined;
    const trusted = entries.some(({ scope }) => scope === 'project') && orNothing(this.#setup.trusted);
    const taken = new Set<string>();
    this.listings = entries.map((entry): Listing => {
      const { id, name, scope, definition } = entry;
      const usually = scope !== 'opt-in' && definition?.enabled !== false;
      const on = settings !== undefined && (settings.mcp?.switches?.[id] ?? usually);
      if (!on) return { ...entry, on, held: 'off' };
      if (!definition) return { ...entry, on, held: 'invalid' };
      if (scope === 'project' && !trusted) return { ...entry, on, held: 'untrusted' };
      if (taken.has(plainName(name))) return { ...entry, on, held: 'shadowed' };
      taken.add(plainName(name));
      return { ...entry, on };
    });
    this.problems = [...new Set(problems)];
  }
}
