// Makes ports of a remote project's machine reachable on this computer, over the project's own link.
import type { Socket } from 'node:net';
import { z } from 'zod';
import { reportProblem } from '../platform/app-log.ts';
import { breakOff, TunnelEnd } from '../platform/tunnel-end.ts';
import type { Push } from '../protocol/commands/index.ts';
import { tunnelFrameSchema } from '../protocol/commands/tunnels.ts';
import type { EngineLink } from '../protocol/engine-link.ts';
import { type Forward, loopbackPort, portSchema } from '../protocol/ports.ts';
import { causeOf, describeProblem, Problem } from '../protocol/problem.ts';
import { isSpokenFor, type Listener, listenOn } from './port-listener.ts';

/**
 * Who wants a port decides which number it may have here, since whoever chooses that can capture this computer's
 * traffic. A `command` of the far side gets one that the system picks. A `link`, which the far side wrote and the user
 * clicked, gets its own unless that is spoken for. A port that the `user` typed gets its own if it is free.
 */
type Cause = 'command' | 'link' | 'user';

interface Entry {
  /** The last is the one on show. An earlier one stays, since its address may be open in a browser. */
  listeners: Listener[];
  sockets: Set<Socket>;
  /** It ends when its command stops listening. */
  followsCommand: boolean;
  problem?: string;
}

const mostUnasked = 20;
const signInMs = 10 * 60_000;
const terminalsSchema = z.array(z.object({ ports: z.array(portSchema) }));

export class PortForwarder {
  readonly #remote: EngineLink;
  readonly #local?: EngineLink;
  readonly #changed: (forwards: Forward[]) => void;
  readonly #entries = new Map<number, Entry>();
  /** The numbers that the system has picked, so that a server which restarts keeps its address here. */
  readonly #picked = new Map<number, number>();
  readonly #stopHearing: () => void;
  /** The ports on which the project's commands were last heard to listen. */
  #seen: number[] = [];
  #tunnels = 0;
  #tunnel?: { tunnel: number; end: TunnelEnd };
  #connections = 0;
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  /** `local` is asked for this computer's settings. Without it, no link gets its own number. */
  constructor(links: { remote: EngineLink; local?: EngineLink }, changed: (forwards: Forward[]) => void = () => {}) {
    this.#remote = links.remote;
    this.#local = links.local;
    this.#changed = changed;
    this.#stopHearing = links.remote.onPush((push) => this.#hear(push));
    this.#readTerminals();
  }

  get forwards(): Forward[] {
    return [...this.#entries]
      .flatMap(([port, { listeners, problem }]) =>
        listeners.slice(-1).map((one) => ({ port, local: one.port, problem })),
      )
      .sort((a, b) => a.port - b.port);
  }

  /** Forwards a port that the user has typed, and returns its number here. */
  add(port: number): Promise<number> {
    return this.#forward(port, 'user');
  }

  /** Returns the number here of a port that a previewed page asks for. The far side chose it, as it does a command's. */
  async reach(port: number): Promise<number> {
    if (!this.#entries.has(port) && this.#entries.size >= 2 * mostUnasked)
      throw new Problem(
        'port.many',
        `Port ${port} was not forwarded, since so many others are. Stop some under Ports.`,
      );
    return this.#forward(port, 'command');
  }

  stop(port: number): void {
    const entry = this.#entries.get(port);
    if (!entry) return;
    this.#entries.delete(port);
    for (const listener of entry.listeners) listener.close();
    for (const socket of entry.sockets) breakOff(socket);
    this.#tell();
  }

  /** Returns the address to open for a link that the user has clicked. One to `localhost` means the far side's. */
  async addressFor(link: string): Promise<string> {
    const port = loopbackPort(link);
    if (port === undefined) return link;
    const url = new URL(link);
    url.port = String(await this.#forward(port, 'link'));
    if (url.hostname !== '127.0.0.1' && !url.hostname.endsWith('localhost')) url.hostname = 'localhost';
    return url.href;
  }

  /**
   * Lets the browser's redirect reach a sign-in that the user has begun on the far side, for as long as one may take.
   * It needs the very port that the address names. One that is in use is left alone: where the far side shares this
   * computer's network, the sign-in itself has it.
   */
  async forwardRedirect(signInUrl: string): Promise<void> {
    const port = loopbackPort(URL.parse(signInUrl)?.searchParams.get('redirect_uri') ?? '');
    if (port === undefined || this.forwards.some((one) => one.port === port && one.local === port)) return;
    if (await this.#isSpokenFor(port))
      throw new Problem(
        'port.kept',
        `This sign-in needs port ${port} on this computer, which other programs may count on. Forward it under Ports, then try again.`,
      );
    const isNew = !this.#entries.has(port);
    const local = await this.#forward(port, 'link');
    const entry = this.#entries.get(port);
    if (isNew && local !== port) this.stop(port);
    else if (isNew) setTimeout(() => this.#entries.get(port) === entry && this.stop(port), signInMs).unref();
  }

  close(): void {
    this.#isClosed = true;
    this.#stopHearing();
    for (const port of this.#entries.keys()) this.stop(port);
  }

  #hear(push: Push): void {
    if (push.channel === 'terminals') this.#follow(push.terminals);
    if (push.channel === 'tunnel' && this.#tunnel && push.tunnel === this.#tunnel.tunnel) {
      const { data: frame } = tunnelFrameSchema.safeParse(push.frame);
      if (frame) this.#tunnel.end.hear(frame);
      else this.#abandonTunnel();
    }
    if (push.channel === 'resync' || (push.channel === 'link' && push.status?.state === 'ended')) this.#abandonTunnel();
    if (push.channel === 'resync') this.#readTerminals();
  }

  /** Frames have been lost, so the open connections break. The ports stay, and the next connection starts afresh. */
  #abandonTunnel(): void {
    this.#tunnel?.end.close();
    this.#tunnel = undefined;
  }

  /** A link that cannot answer is reported by whoever owns it. */
  #readTerminals(): void {
    this.#remote.call('terminals.list', {}).then(
      (terminals) => this.#follow(terminals),
      () => {},
    );
  }

  /** Only a port that is new is forwarded, so that one which the user has stopped stays so. */
  #follow(terminals: unknown): void {
    const listed = terminalsSchema.safeParse(terminals).data ?? [];
    const before = this.#seen;
    this.#seen = [...new Set(listed.flatMap(({ ports }) => ports))].slice(0, mostUnasked);
    for (const [port, { followsCommand }] of this.#entries)
      if (followsCommand && !this.#seen.includes(port)) this.stop(port);
    for (const port of this.#seen.filter((one) => !before.includes(one)))
      this.#forward(port, 'command').catch((error) => reportProblem('forwarding a port', error));
  }

  /** One is set up at a time, so that two clicks on a link make one listener. */
  #forward(port: number, cause: Cause): Promise<number> {
    const entry = this.#entries.get(port) ?? { listeners: [], sockets: new Set(), followsCommand: true };
    if (cause !== 'command') entry.followsCommand = false;
    if (!this.#isClosed) this.#entries.set(port, entry);
    const local = this.#queue.then(() => this.#listen(port, entry, cause));
    this.#queue = local.catch(() => {});
    return local;
  }

  async #listen(port: number, entry: Entry, cause: Cause): Promise<number> {
    const shown = entry.listeners.at(-1)?.port;
    if (shown === port) return port;
    const accept = (socket: Socket) => this.#connect(port, entry, socket);
    const wantsOwn = cause === 'user' || (cause === 'link' && !(await this.#isSpokenFor(port)));
    const own = wantsOwn ? await listenOn(port, accept).catch(() => undefined) : undefined;
    if (!own && shown) return shown;
    const listener = own ?? (await this.#listenAnywhere(port, accept));
    if (this.#entries.get(port) !== entry) {
      listener.close();
      throw new Problem('port.stopped', `Port ${port} is no longer forwarded.`);
    }
    entry.listeners.push(listener);
    this.#tell();
    return listener.port;
  }

  async #listenAnywhere(port: number, accept: (socket: Socket) => void): Promise<Listener> {
    const listener = await listenOn(this.#picked.get(port) ?? 0, accept)
      .catch(() => listenOn(0, accept))
      .catch((error) => {
        throw new Problem('port.failed', `Port ${port} could not be forwarded: ${causeOf(error)}.`);
      });
    this.#picked.set(port, listener.port);
    return listener;
  }

  /** While the settings cannot be read, any port may be named in them. */
  async #isSpokenFor(port: number): Promise<boolean> {
    if (!this.#local) return true;
    return this.#local.call('settings.read', {}).then(
      ({ settings }) => isSpokenFor(port, settings),
      () => true,
    );
  }

  #connect(port: number, entry: Entry, socket: Socket): void {
    this.#tunnel ??= this.#startTunnel();
    const { tunnel, end } = this.#tunnel;
    if (end.isFull) {
      socket.destroy();
      return;
    }
    const id = ++this.#connections;
    entry.sockets.add(socket.once('close', () => entry.sockets.delete(socket)));
    const note = (problem?: string) => {
      if (entry.problem === problem) return;
      entry.problem = problem;
      this.#tell();
    };
    this.#remote.call('tunnel.open', { tunnel, id, port }).then(
      () => note(undefined),
      (error) => {
        end.drop(id);
        note(describeProblem(error).message);
      },
    );
    end.carry(id, socket);
  }

  #startTunnel() {
    const tunnel = ++this.#tunnels;
    // A frame fails only with its link, whose push says so.
    const end = new TunnelEnd((frame) => this.#remote.call('tunnel.send', { tunnel, frame }).catch(() => {}));
    return { tunnel, end };
  }

  #tell(): void {
    if (!this.#isClosed) this.#changed(this.forwards);
  }
}
