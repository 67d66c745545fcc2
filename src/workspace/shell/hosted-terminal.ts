// One PTY in the shell host, with everything that it has started and printed.
import { setTimeout as sleep } from 'node:timers/promises';
import { type IPty, spawn } from 'node-pty';
import { commandProgram, userShellProgram } from '../../platform/shell-programs.ts';
import { Capture } from './capture.ts';
import type { Outside, Report, StartRequest, Status } from './channel.ts';
import { ExitMark } from './exit-mark.ts';
import { waitingFor } from './input-wait.ts';
import { PipelineMarks } from './pipeline-marks.ts';
import { markVariable, type Process, ProcessTree, socketsOf } from './process-tree.ts';
import { plainText } from './render.ts';
import { Screen } from './screen.ts';
import { listeningPorts, type TcpSocket, tcpSockets } from './tcp-table.ts';
import { Tail } from './text-ends.ts';
import { Viewer } from './viewer.ts';

const recentSize = 8000;
const mac = process.platform === 'darwin';
/** On macOS each look starts a program, so they are further apart. */
const poll = { soonestMs: mac ? 250 : 100, latestMs: 5000, portsMs: mac ? 1000 : 3000 };
/** How long the output of background jobs is still gathered after their command has exited. */
const drainMs = 50;
const killRounds = 20;

export class HostedTerminal {
  readonly screen: Screen;
  readonly capture = new Capture();
  readonly viewers = new Map<number, Viewer>();
  readonly #pty: IPty & { ptsName?: string };
  readonly #tree: ProcessTree;
  readonly #isCommand: boolean;
  readonly #recent = new Tail(recentSize);
  readonly #marks = new PipelineMarks();
  #status: Status = { state: 'running', ports: [] };
  #exitCode?: number;
  #closed = false;
  #activeAt = performance.now();
  #unpeeked = false;
  #listening = { sockets: '', ports: [] as number[], until: 0 };
  #timer?: NodeJS.Timeout;

  constructor(
    { id, command, shell, cwd, env, cols, rows }: StartRequest,
    private readonly outside: Outside,
    private readonly announce: (status: Status) => void,
    private readonly announceOutput: () => void,
  ) {
    const mark = new ExitMark();
    const program = command === undefined ? userShellProgram() : commandProgram(command, mark.text, shell);
    this.#isCommand = command !== undefined;
    this.#tree = new ProcessTree(id, () => outside.processes());
    const variables = { ...env, ...program.env, [markVariable]: id };
    this.#pty = spawn(program.file, program.args, { name: 'xterm-256color', cwd, cols, rows, env: variables });
    // An attached window answers a program's terminal queries itself, so the emulator must not answer too.
    this.screen = new Screen({ cols, rows }, (reply) => this.viewers.size === 0 && this.write(reply));
    this.#pty.onData((chunk) => {
      const { output: marked, exitCode } = mark.scan(chunk);
      const output = this.#marks.scan(marked);
      if (output !== '') this.#print(output);
      if (exitCode !== undefined) void this.#exited(exitCode);
    });
    this.#pty.onExit(({ exitCode, signal }) => {
      this.#closed = true;
      void this.#exited(signal ? 128 + signal : exitCode);
    });
    this.#pollLater();
  }

  write(data: string): void {
    this.#onActivity();
    if (this.#open) this.#pty.write(data);
  }

  resize(cols: number, rows: number): void {
    this.screen.resize({ cols, rows });
    if (this.#open) this.#pty.resize(cols, rows);
  }

  attach(viewerId: number, send: (data: string, reset: boolean) => void): Promise<string> {
    const viewer = new Viewer(this.screen, send);
    this.viewers.set(viewerId, viewer);
    return viewer.open();
  }

  detach(viewerId: number): void {
    this.viewers.get(viewerId)?.close();
    this.viewers.delete(viewerId);
  }

  peek(): string {
    this.#unpeeked = false;
    return plainText(this.#recent.text);
  }

  async report(most?: number): Promise<Report> {
    if (mac) this.#listening.until = 0;
    if (this.#status.state === 'detached') await this.#poll();
    const status = this.#status;
    const output = await this.capture.take(this.screen.size, most);
    const picture = status.state === 'running' ? await this.screen.fullScreen() : undefined;
    if (picture !== undefined) this.capture.continueFullScreen();
    const survivors = status.state === 'detached' ? this.#lastSeen().map(({ name }) => name) : [];
    const { pipelines } = this.#marks;
    return { status, survivors, pipelines, ...(picture === undefined ? output : { head: picture }) };
  }

  async sockets(known?: Process[]): Promise<TcpSocket[]> {
    const processes = known ?? (await this.#processes());
    if (mac) return this.outside.sockets(processes.map(({ pid }) => pid));
    const own = socketsOf(processes);
    return own.size === 0 ? [] : (await tcpSockets()).filter(({ name }) => own.has(name));
  }

  /** A command's status is brought up to date, so that a new port is forwarded. The user's shell has none in its status. */
  async portsNow(): Promise<number[]> {
    const ports = listeningPorts(await this.sockets());
    if (this.#status.state === 'exited') return [];
    this.#listening.ports = ports;
    if (this.#isCommand) this.#update({ ports });
    return ports;
  }

  async stop(graceMs: number): Promise<void> {
    await this.#tree.refresh();
    if (this.#status.state === 'exited') return;
    // An interactive shell ignores SIGTERM, but saves its history on a hang-up.
    this.#tree.signal(this.#pty.pid, this.#isCommand ? 'SIGTERM' : 'SIGHUP');
    const until = performance.now() + graceMs;
    const alive = async () => this.#exitCode === undefined || (await this.#processes()).length > 0;
    while (performance.now() < until && (await alive())) await sleep(5);
    this.#exitCode ??= 128 + 9;
    this.kill();
    for (let round = 0; mac && round < killRounds && (await this.#processes()).length > 0; round++) this.kill();
    this.#finish();
  }

  /** Repeated, since a process may start another in the moment before it is killed. */
  kill(): void {
    if (this.#status.state === 'exited') return;
    for (let round = 0; round < (mac ? 1 : killRounds) && this.#tree.signal(this.#pty.pid, 'SIGKILL'); round++);
  }

  dispose(): void {
    this.kill();
    this.#finish();
    for (const viewer of this.viewers.values()) viewer.close();
    this.screen.dispose();
  }

  async #processes(): Promise<Process[]> {
    await this.#tree.refresh();
    return this.#lastSeen();
  }

  /** Leaves out the wrapper that keeps a command's terminal open. */
  #lastSeen(): Process[] {
    if (this.#status.state === 'exited') return [];
    return this.#tree.members(this.#pty.pid).filter(({ localPid }) => !this.#isCommand || localPid !== this.#pty.pid);
  }

  get #open(): boolean {
    return !this.#closed && this.#status.state !== 'exited';
  }

  #print(output: string): void {
    this.#onActivity();
    this.screen.add(output);
    for (const viewer of this.viewers.values()) viewer.add(output);
    if (!this.#isCommand) return;
    this.capture.add(output);
    this.#recent.add(output);
    if (!this.#unpeeked) this.announceOutput();
    this.#unpeeked = true;
  }

  #onActivity(): void {
    const wasQuiet = performance.now() - this.#activeAt > poll.soonestMs;
    this.#activeAt = performance.now();
    if (this.#status.waiting) this.#update({ waiting: undefined });
    if (wasQuiet) this.#pollLater();
  }

  async #exited(exitCode: number): Promise<void> {
    if (this.#exitCode !== undefined) return;
    this.#exitCode = exitCode;
    if ((await this.#processes()).length === 0) return this.#finish();
    await sleep(drainMs);
    if ((await this.#processes()).length === 0) return this.#finish();
    this.#update({ state: 'detached', exitCode, waiting: undefined });
    this.#pollLater();
  }

  #finish(): void {
    if (this.#status.state === 'exited') return;
    if (!this.#closed) this.#pty.kill(process.platform === 'win32' ? undefined : 'SIGKILL');
    clearTimeout(this.#timer);
    this.#update({ state: 'exited', exitCode: this.#exitCode, waiting: undefined, ports: [] });
  }

  #update(change: Partial<Status>): void {
    const next = { ...this.#status, ...change };
    if (this.#status.state === 'exited' || JSON.stringify(next) === JSON.stringify(this.#status)) return;
    this.#status = next;
    this.announce(next);
  }

  /** Polls soon after output, and less often as the silence grows. The user's running shell is not polled. */
  #pollLater(): void {
    clearTimeout(this.#timer);
    if (this.#status.state === 'exited' || (!this.#isCommand && this.#status.state === 'running')) return;
    const delay = Math.min(Math.max((performance.now() - this.#activeAt) / 4, poll.soonestMs), poll.latestMs);
    this.#timer = setTimeout(() => this.#poll().then(() => this.#pollLater()), delay);
  }

  async #poll(): Promise<void> {
    // A list from before the command ended says nothing of what it has left.
    const wasDetached = this.#status.state === 'detached';
    const processes = await this.#processes();
    if (wasDetached && processes.length === 0) return this.#finish();
    this.#update({ ports: await this.#ports(processes) });
    const activeAt = this.#activeAt;
    const quietMs = performance.now() - activeAt;
    if (this.#exitCode !== undefined || this.#status.waiting || quietMs < poll.soonestMs / 2) return;
    const recent = this.#recent.text;
    const waiting = await waitingFor({
      device: this.#pty.ptsName ?? '',
      processes,
      quietMs,
      lastLine: plainText(recent.slice(recent.lastIndexOf('\n') + 1)).trim(),
      cursorHidden: recent.lastIndexOf('\x1b[?25l') > recent.lastIndexOf('\x1b[?25h'),
    });
    // The program may only be waiting for the reply to a terminal query.
    if (waiting) await this.screen.catchUp();
    if (this.#activeAt === activeAt && this.#exitCode === undefined) this.#update({ waiting });
  }

  /** The kernel's table is slow to read, so it is read when the sockets change, and now and then besides. */
  async #ports(processes: Process[]): Promise<number[]> {
    const sockets = [...socketsOf(processes)].join();
    if (sockets !== this.#listening.sockets || performance.now() > this.#listening.until) {
      const ports = listeningPorts(await this.sockets(processes));
      this.#listening = { sockets, ports, until: performance.now() + poll.portsMs };
    }
    return this.#listening.ports;
  }
}
