// The engine's handle on one command, or one shell of the user's.
import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { ignoreFailure, orAbort } from '../../platform/workers.ts';
import type { TerminalInfo } from '../../protocol/terminals.ts';
import type { Report, Status } from './channel.ts';
import type { ShellHost, TerminalHandle } from './shell-host.ts';
import { Typing } from './typing.ts';

export type StoppedBy = TerminalInfo['stoppedBy'];

export interface Attachment {
  /** Bytes that draw all that came before. */
  screen: string;
  ack(length: number): void;
  detach(): void;
}

const stopGraceMs = 1500;
const portsMs = 10_000;
let viewerCount = 0;

export class Terminal extends EventEmitter<{ change: [] }> implements TerminalHandle {
  /** Random, so that an id from before a restart never names another command. */
  readonly id = `sh-${randomBytes(3).toString('hex')}`;
  readonly #startedAt = Date.now();
  status: Status = { state: 'running', ports: [] };
  changedAt = 0;
  /** The folder in which it was started. */
  cwd = '';
  /** Set by whoever can ask the user. */
  mayConnect: TerminalHandle['mayConnect'] = async () => false;
  /** The paths that deny rules had closed to it when it started. */
  denied?: { write: string[]; read: string[] };
  readonly typing = new Typing(() => {
    this.#followPrompt();
    this.emit('change');
  });
  #waitsFor: TerminalInfo['waitsFor'];
  #stoppedBy: StoppedBy;
  #reported = false;
  #unpeeked = false;
  #lastScreen?: string;

  constructor(
    private readonly host: ShellHost,
    readonly title: string,
    readonly sessionId?: string,
  ) {
    super();
    host.terminals.set(this.id, this);
  }

  get info(): TerminalInfo {
    const { state, exitCode, ports } = this.status;
    return {
      id: this.id,
      sessionId: this.sessionId,
      title: this.title,
      startedAt: this.#startedAt,
      state,
      exitCode,
      ports,
      stoppedBy: this.#stoppedBy,
      waitsFor: this.#waitsFor,
    };
  }

  get live(): boolean {
    return this.status.state !== 'exited';
  }

  get settled(): boolean {
    return !this.live && this.#reported;
  }

  changed(status: Status): void {
    this.status = status;
    this.changedAt = performance.now();
    this.#followPrompt();
    this.emit('change');
  }

  /** Marks the current prompt as one that the user must answer. */
  leaveToUser(): void {
    if (this.#waitsFor !== 'anyone') return;
    this.#waitsFor = 'user';
    this.emit('change');
  }

  async preserve(): Promise<void> {
    this.#lastScreen = await this.host.api.snapshot(this.id);
  }

  hostEnded(): void {
    this.#lastScreen ??= '';
    if (this.live) this.changed({ state: 'exited', exitCode: this.status.exitCode, ports: [] });
  }

  async attach(send: (data: string, reset: boolean) => void): Promise<Attachment> {
    if (this.#lastScreen !== undefined) return { screen: this.#lastScreen, ack() {}, detach() {} };
    const { api, viewers } = this.host;
    const viewer = ++viewerCount;
    viewers.set(viewer, send);
    return {
      screen: await api.attach(this.id, viewer),
      ack: (length) => ignoreFailure(api.ack(this.id, viewer, length)),
      detach: () => {
        viewers.delete(viewer);
        ignoreFailure(api.detach(this.id, viewer));
      },
    };
  }

  /** Resolves once the status no longer says that it waits for this input. */
  write(data: string): Promise<void> {
    return this.#tell(this.host.api.write(this.id, data));
  }

  /** Writes the user's keys. They are tracked only in the agent's commands, where the agent waits for them. */
  async type(data: string): Promise<void> {
    const written = this.write(data);
    await (this.sessionId ? this.typing.add(data, written) : written);
  }

  resize(cols: number, rows: number): void {
    ignoreFailure(this.host.api.resize(this.id, cols, rows));
  }

  stop({ graceMs = stopGraceMs, by = 'sightline' }: { graceMs?: number; by?: StoppedBy } = {}): Promise<void> {
    if (this.live) this.#stoppedBy ??= by;
    return this.#tell(this.host.api.stop(this.id, graceMs));
  }

  /** What it has printed since the last report. The status has no exit code if its host died. */
  async report(most?: number): Promise<Report> {
    const report = await this.host.api.report(this.id, most).catch(() => undefined);
    await (report ? this.host.caughtUp() : this.host.ended);
    const status = { ...(report?.status ?? this.status), ports: this.status.ports };
    this.#reported = status.state === 'exited' && !report?.cut;
    return { head: '', survivors: [], ...report, status };
  }

  /** Streams the full output of a report that was cut. */
  async *copy(pieces: number): AsyncGenerator<string> {
    // The host prepares each piece while the one before it is dealt with here.
    let ready: Promise<string> | undefined;
    for (let piece = 0; piece < pieces; piece++) {
      const next = this.host.api.nextPiece(this.id);
      ignoreFailure(next);
      if (ready) yield await ready;
      ready = next;
    }
    if (ready) yield await ready;
    this.#reported = !this.live;
  }

  /** A host that has ended, or does not answer, counts as listening on nothing. */
  async ports(): ReturnType<ShellHost['portsOf']> {
    return orAbort(this.host.portsOf(this.id), AbortSignal.timeout(portsMs)).catch(() => []);
  }

  printed(): void {
    this.#unpeeked = true;
  }

  /** The end of the output, if there has been more since the last time. A quiet command's host is not woken. */
  async peek(): Promise<string | undefined> {
    if (!this.#unpeeked) return undefined;
    this.#unpeeked = false;
    return this.host.api.peek(this.id).catch(() => undefined);
  }

  forget(): void {
    ignoreFailure(this.host.api.forget(this.id));
    this.host.terminals.delete(this.id);
  }

  /** Each key briefly clears `waiting`, so the prompt counts as open until the user finishes the line. */
  #followPrompt(): void {
    const { state, waiting } = this.status;
    if (waiting) this.#waitsFor = waiting === 'hidden' ? 'user' : (this.#waitsFor ?? 'anyone');
    else if (state !== 'running' || !this.typing.active) this.#waitsFor = undefined;
  }

  /** Ignores a failure, since a host that has ended has nothing left to type into or stop. */
  async #tell(call: Promise<void>): Promise<void> {
    await call.catch(() => {});
    await this.host.caughtUp();
  }
}
