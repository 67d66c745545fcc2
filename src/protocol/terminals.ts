export interface TerminalInfo {
  id: string;
  /** The agent's commands have a session; the user's own shells have none. */
  sessionId?: string;
  /** The command, or the name of the user's shell. */
  title: string;
  startedAt: number;
  /** `detached` means that the command has exited but processes it started still run. */
  state: 'running' | 'detached' | 'exited';
  exitCode?: number;
  /** Ports on which it listens, as the user's browser reaches them. */
  ports: number[];
}
