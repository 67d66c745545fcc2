// The engine's end of one shell host.
import { type ChildProcess, spawn } from 'node:child_process';
import { PassThrough, type Readable, Writable } from 'node:stream';
import { entryPath } from '../../platform/app-paths.ts';
import { onlyStreams } from '../../platform/inherited-files.ts';
import { type Environment, without } from '../../platform/login-environment.ts';
import { type Channel, ignoreFailure, streamChannel } from '../../platform/workers.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import type { EngineApi, HostApi, Status } from './channel.ts';
import type { ProgramEnd, ProgramRequest } from './hosted-program.ts';
import { macProcesses } from './mac-processes.ts';
import { markVariable } from './process-tree.ts';
import { macSockets } from './tcp-table.ts';
import { Tunnels } from './tunnels.ts';

export interface TerminalHandle {
  readonly id: string;
  readonly live: boolean;
  /** The terminal has ended, and all its output has been reported to the model. */
  readonly settled: boolean;
  changed(status: Status): void;
  printed(): void;
  mayConnect(host: string, port?: number): Promise<boolean>;
  /** Keeps its last screen, since the host is about to close. */
  preserve(): Promise<void>;
  hostEnded(): void;
}

/** A program that has a host to itself. */
export interface PipedProgram {
  input: Writable;
  output: Readable;
  ended: Promise<ProgramEnd>;
  /** Kills it and all that it has started. */
  end(): Promise<void>;
}

export type HostProcess = ChildProcess & { stdin: Writable; stdout: Readable; stderr: Readable };

/** Present for a host with a loopback of its own. All such hosts of a project share the set. */
export type ForwardedPorts = Set<number>;

const closeMs = 3000;
const mostForwarded = 50;

/** The environment in which Electron's binary runs one of our scripts as Node. */
export const scriptEnvironment = (env: Environment): Environment => ({
  ...without(env, (name) => name === 'NODE_OPTIONS'),
  ELECTRON_RUN_AS_NODE: '1',
});

export class ShellHost {
  readonly api: Channel<HostApi, EngineApi>;
  readonly terminals = new Map<string, TerminalHandle>();
  readonly viewers = new Map<number, (data: string, reset: boolean) => void>();
  /** Rejects, with what the process said, when it could not start. */
  readonly ready: Promise<void>;
  readonly ended: Promise<void>;
  /** False once it is closing or has died. */
  usable = true;
  readonly #tunnels: Tunnels;
  readonly #listening = new Map<string, number[]>();
  #forwards = new Map<number, number>();
  #mirrored = '';
  #programOutput?: PassThrough;
  #updates = Promise.resolve();

  /** A host with no sandbox around it. */
  static plain(env: Environment): ShellHost {
    // Detached, so that a signal to the engine's process group leaves it time to end what it started.
    const options = {
      env: scriptEnvironment(env),
      detached: true,
      windowsHide: true,
      stdio: onlyStreams('pipe', 'pipe', 'pipe'),
    };
    return new ShellHost(spawn(process.execPath, [entryPath('shell-host')], options) as HostProcess);
  }

  constructor(
    private readonly child: HostProcess,
    private readonly forwarded?: ForwardedPorts,
  ) {
    this.#tunnels = new Tunnels(
      () => this.api,
      (port) => forwarded?.has(port) || this.mayConnect('localhost', port, [port]),
    );
    const engine: EngineApi = {
      ...this.#tunnels.api,
      processes: () => (process.platform === 'darwin' ? macProcesses(markVariable) : Promise.resolve([])),
      sockets: (pids) => (process.platform === 'darwin' ? macSockets(pids) : Promise.resolve([])),
      changed: (id, status) => this.#changed(id, status),
      printed: (id) => this.terminals.get(id)?.printed(),
      // Deferred, so that whoever attached has its first screen before anything that follows it.
      draw: (viewer, data, reset) => void setImmediate(() => this.viewers.get(viewer)?.(data, reset)),
      programWrote: (base64) => void this.#programOutput?.write(base64, 'base64'),
    };
    this.api = streamChannel(engine, child.stdout, child.stdin);
    let complaint = '';
    child.stderr.on('data', (data) => {
      complaint = (complaint + data).slice(-2000);
    });
    child.on('error', (error) => {
      complaint = causeOf(error);
    });
    this.ended = new Promise((resolve) => child.on('close', resolve)).then(() => this.#clearUp(complaint.trim()));
    this.ready = this.api.ping();
    ignoreFailure(this.ready);
  }

  get busy(): boolean {
    return [...this.terminals.values()].some((terminal) => terminal.live);
  }

  /** Whether the host can be closed without losing output. */
  get idle(): boolean {
    return !this.#programOutput && [...this.terminals.values()].every((terminal) => terminal.settled);
  }

  /** Gives the host over to one program. It has no terminal that could ask for a connection, so all are refused. */
  pipe(request: ProgramRequest): PipedProgram {
    const output = new PassThrough();
    this.#programOutput = output;
    const input = new Writable({
      write: (chunk, _encoding, done) => {
        ignoreFailure(this.api.feedProgram(chunk.toString('base64')));
        done();
      },
    });
    const ended = this.api.runProgram(request).catch((error) => ({ said: causeOf(error) }));
    void ended.then(() => this.close());
    return { input, output, ended, end: () => this.close() };
  }

  /** Asks permission for the command that is connected to one of the ports `through`, or else for the newest. */
  async mayConnect(host: string, port: number | undefined, through: number[]): Promise<boolean> {
    const live = [...this.terminals.values()].filter((terminal) => terminal.live);
    const connected = live.length > 1 ? await this.api.connectedTo(through) : [];
    const asker = live.findLast(({ id }) => connected.includes(id)) ?? live.at(-1);
    return asker?.mayConnect(host, port) ?? false;
  }

  /** Gives each port in use on the machine a stand-in on the host's loopback, so that a connection can be asked about. */
  async mirrorPorts(inUse: number[]): Promise<void> {
    if (!this.forwarded) return;
    const own = [...this.#forwards.values()];
    const ports = inUse.filter((port) => !own.includes(port));
    if (String(ports) === this.#mirrored) return;
    this.#mirrored = String(ports);
    await this.api.mirror(ports);
  }

  /** The ports on which a terminal listens at this moment, as this computer reaches them and as its sandbox does. */
  async portsOf(id: string): Promise<{ port: number; inSandbox?: number }[]> {
    const ports = await this.api.ports(id);
    await this.#updates;
    if (!this.forwarded) return ports.map((port) => ({ port }));
    return [...this.#forwards].flatMap(([inSandbox, port]) => (ports.includes(inSandbox) ? { port, inSandbox } : []));
  }

  /** Resolves when every status that the host has sent so far has reached its terminal. */
  caughtUp(): Promise<void> {
    return this.#updates;
  }

  /** Closes an idle host. Its terminals can still be shown. */
  async retire(): Promise<void> {
    this.usable = false;
    await Promise.allSettled([...this.terminals.values()].map((terminal) => terminal.preserve()));
    await this.close();
  }

  async close(): Promise<void> {
    this.usable = false;
    this.child.stdin.end();
    const timer = setTimeout(() => this.child.kill('SIGKILL'), closeMs);
    await this.ended;
    clearTimeout(timer);
  }

  #changed(id: string, { state, exitCode, waiting, ports }: Status): void {
    const update = async () => {
      if (ports.length > 0) this.#listening.set(id, ports);
      else this.#listening.delete(id);
      await this.#forward();
      const outside = this.forwarded ? ports.flatMap((port) => this.#forwards.get(port) ?? []) : ports;
      this.terminals.get(id)?.changed({ state, exitCode, waiting, ports: outside });
    };
    // A sandboxed host could be made to send nonsense, which must not stop later updates.
    this.#updates = this.#updates.then(update).catch(() => {});
  }

  async #forward(): Promise<void> {
    if (!this.forwarded) return;
    const ports = [...this.#listening.values()].flat().filter(Number.isInteger).slice(0, mostForwarded);
    const forwards = await this.#tunnels.expose(ports, 'any');
    for (const port of this.#forwards.values()) this.forwarded.delete(port);
    for (const port of forwards.values()) this.forwarded.add(port);
    this.#forwards = forwards;
  }

  async #clearUp(complaint: string): Promise<void> {
    this.usable = false;
    this.api.$close(new Problem('shell.ended', complaint || 'The process that runs commands has ended.'));
    await this.#updates;
    this.#listening.clear();
    await this.#forward();
    await this.#tunnels.close();
    for (const terminal of this.terminals.values()) terminal.hostEnded();
  }
}
