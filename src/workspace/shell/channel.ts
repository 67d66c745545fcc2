// What the engine and a shell host say to each other: one JSON object a line, over the host's standard streams.
import type { ToolResult } from '../../protocol/events/events.ts';
import type { TerminalInfo } from '../../protocol/terminals.ts';
import type { ProgramEnd, ProgramRequest } from './hosted-program.ts';
import type { ListedProcess } from './process-tree.ts';
import type { TcpSocket } from './tcp-table.ts';
import type { TunnelApi } from './tunnels.ts';

export interface StartRequest {
  id: string;
  /** Absent for the user's own shell. */
  command?: string;
  /** The shell that the model was told of. A sandboxed host might find another. */
  shell?: string;
  cwd: string;
  /** Laid over the host's own environment. */
  env: Record<string, string>;
  cols: number;
  rows: number;
}

export interface Status extends Pick<TerminalInfo, 'state' | 'exitCode' | 'ports'> {
  /** `hidden` when what is typed would not be shown, as for a password. */
  waiting?: 'visible' | 'hidden';
}

/** What a command has printed since the last report. */
export interface Report {
  status: Status;
  head: string;
  /** Present when the output was too long. A full copy comes in `pieces` parts, without its middle if `dropped`. */
  cut?: { tail: string; bytes: number; pieces: number; dropped: boolean };
  /** The names of the processes that outlived the command. */
  survivors: string[];
  /** All that have ended since the command started. */
  pipelines?: ToolResult['pipelines'];
}

export interface HostApi extends TunnelApi {
  ping(): Promise<void>;
  start(request: StartRequest): void;
  write(id: string, data: string): void;
  resize(id: string, cols: number, rows: number): void;
  /** Asks every process of the terminal to end, and kills those that have not after `graceMs`. */
  stop(id: string, graceMs: number): Promise<void>;
  forget(id: string): void;
  report(id: string, most?: number): Promise<Report>;
  /** The next piece of the copy that the last report announced. */
  nextPiece(id: string): string;
  /** The end of the output. */
  peek(id: string): string;
  snapshot(id: string): Promise<string>;
  attach(id: string, viewer: number): Promise<string>;
  ack(id: string, viewer: number, length: number): void;
  detach(id: string, viewer: number): void;
  /** The ports on which the terminal listens at this moment. */
  ports(id: string): Promise<number[]>;
  /** The terminals that hold a connection to one of these ports. */
  connectedTo(ports: number[]): Promise<string[]>;
  /** Listens on exactly these ports, and passes each connection to the engine. */
  mirror(ports: number[]): Promise<void>;
  /** Runs the host's one program on pipes, and resolves when it has ended. */
  runProgram(request: ProgramRequest): Promise<ProgramEnd>;
  feedProgram(base64: string): Promise<void>;
}

/** What a host on macOS cannot see for itself. */
export interface Outside {
  processes(): Promise<ListedProcess[]>;
  sockets(pids: number[]): Promise<TcpSocket[]>;
}

export interface EngineApi extends TunnelApi, Outside {
  changed(id: string, status: Status): void;
  /** The command has printed something since the last `peek`. */
  printed(id: string): void;
  draw(viewer: number, data: string, reset: boolean): void;
  programWrote(base64: string): void;
}
