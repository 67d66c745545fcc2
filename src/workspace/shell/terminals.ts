// A project's terminals: the agent's commands and the user's own shells.
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, loginEnvironment, without } from '../../platform/login-environment.ts';
import { commandShell, userShell } from '../../platform/shell-programs.ts';
import { variableKey } from '../../platform/variables.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import type { TerminalInfo } from '../../protocol/terminals.ts';
import type { StartRequest } from './channel.ts';
import { ShellHost } from './shell-host.ts';
import { type Attachment, type StoppedBy, Terminal } from './terminal.ts';

const mostExited = 30;
const commandSize = { cols: 120, rows: 40 };

const setAll = (names: string[], value: string) => Object.fromEntries(names.map((name) => [name, value]));

/** Pagers and editors are turned off, since nobody is there to quit them. */
const unattended = {
  // npm's check for a newer npm would make every `npm test` ask for the network.
  NPM_CONFIG_UPDATE_NOTIFIER: 'false',
  ...setAll(
    ['PAGER', 'GIT_PAGER', 'GH_PAGER', 'MANPAGER', 'SYSTEMD_PAGER', 'PSQL_PAGER', 'BAT_PAGER', 'AWS_PAGER'],
    'cat',
  ),
  ...setAll(['EDITOR', 'VISUAL', 'GIT_EDITOR', 'GIT_SEQUENCE_EDITOR'], 'true'),
};

/** A port on which a terminal listens. `inSandbox` is its number on the loopback of a sandbox that has its own. */
export interface Listener extends Pick<TerminalInfo, 'title' | 'sessionId'> {
  terminalId: string;
  cwd: string;
  port: number;
  inSandbox?: number;
}

export class Terminals {
  readonly #root: string;
  readonly #hiddenVariables: () => string[];
  readonly #all = new Map<string, Terminal>();
  readonly #listeners = new Set<() => void>();
  #userHost?: ShellHost;
  #disposed = false;

  constructor({ root, hiddenVariables }: { root: string; hiddenVariables: () => string[] }) {
    this.#root = root;
    this.#hiddenVariables = hiddenVariables;
  }

  /** Oldest first. */
  list(): TerminalInfo[] {
    return [...this.#all.values()].map((terminal) => terminal.info);
  }

  /** Looks afresh, at the user's own shells too. The newest terminal comes first. */
  async listeners(): Promise<Listener[]> {
    const live = [...this.#all.values()].filter((terminal) => terminal.live).reverse();
    const found = live.map(async (terminal) => {
      const { id: terminalId, title, sessionId, cwd } = terminal;
      return (await terminal.ports()).map((ports) => ({ ...ports, terminalId, title, sessionId, cwd }));
    });
    return (await Promise.all(found)).flat();
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The login environment without provider keys. */
  async environment(): Promise<Environment> {
    const hidden = this.#hiddenVariables().map(variableKey);
    return { LANG: 'C.UTF-8', ...without(await loginEnvironment(), (name) => hidden.includes(variableKey(name))) };
  }

  /** The user's own login shell, outside the sandbox. It opens in `worktree` unless that has been removed. */
  async openShell({ cols, rows }: { cols: number; rows: number }, worktree?: string): Promise<TerminalInfo> {
    const env = await this.environment();
    this.#checkOpen();
    if (!this.#userHost?.usable) this.#userHost = ShellHost.plain(env);
    const cwd = worktree && fs.existsSync(worktree) ? worktree : this.#root;
    const title = path.basename(userShell()) + (cwd === this.#root ? '' : ` in ${path.basename(cwd)}`);
    const terminal = new Terminal(this.#userHost, title);
    await this.#start(terminal, this.#userHost, { cwd, env: { ...env, COLORTERM: 'truecolor' }, cols, rows });
    return terminal.info;
  }

  /** Starts one of the agent's commands. `env` extends the host's. `script`, if given, runs instead of `command`. */
  async run(
    host: ShellHost,
    job: {
      sessionId: string;
      cwd: string;
      command: string;
      script?: string;
      env: Environment;
      mayConnect: Terminal['mayConnect'];
    },
  ): Promise<Terminal> {
    this.#checkOpen();
    const terminal = new Terminal(host, job.command, job.sessionId);
    terminal.mayConnect = job.mayConnect;
    const { script: command = job.command, cwd } = job;
    const env = { ...job.env, ...unattended };
    await this.#start(terminal, host, { command, shell: commandShell(), cwd, env, ...commandSize });
    return terminal;
  }

  commandsOf(sessionId: string): Terminal[] {
    return [...this.#all.values()].filter((terminal) => terminal.sessionId === sessionId);
  }

  /** Every call of `send` must be confirmed with `ack`. With `reset`, the data replaces the whole screen. */
  async attach(id: string, send: (data: string, reset: boolean) => void): Promise<Attachment> {
    return this.#get(id).attach(send);
  }

  write(id: string, data: string): void {
    void this.#get(id).type(data);
  }

  resize(id: string, cols: number, rows: number): void {
    this.#get(id).resize(cols, rows);
  }

  async stop(id: string, by?: StoppedBy): Promise<void> {
    await this.#get(id).stop({ by });
  }

  async close(id: string, by?: StoppedBy): Promise<void> {
    const terminal = this.#get(id);
    await terminal.stop({ by });
    this.#remove(terminal);
    this.#changed();
  }

  async dispose(): Promise<void> {
    this.#disposed = true;
    this.#listeners.clear();
    await Promise.all(
      [...this.#all.values()].filter(({ live }) => live).map((terminal) => terminal.stop({ graceMs: 200 })),
    );
    await this.#userHost?.close();
  }

  #checkOpen(): void {
    if (this.#disposed) throw new Problem('terminal.closed', 'The project has been closed. Open it again.');
    if (!fs.existsSync(this.#root)) {
      throw new Problem('project.missing', `${this.#root} no longer exists. Put it back, or open another folder.`);
    }
  }

  async #start(terminal: Terminal, host: ShellHost, request: Omit<StartRequest, 'id'>): Promise<void> {
    try {
      await host.api.start({ ...request, id: terminal.id });
    } catch (error) {
      terminal.forget();
      throw new Problem('terminal.failed', `The terminal could not be opened: ${causeOf(error)}.`);
    }
    terminal.cwd = request.cwd;
    this.#all.set(terminal.id, terminal);
    terminal.on('change', () => this.#changed());
    this.#changed();
  }

  #get(id: string): Terminal {
    const terminal = this.#all.get(id);
    if (!terminal) throw new Problem('terminal.unknown', 'That terminal is no longer kept. Only recent ones are.');
    return terminal;
  }

  #remove(terminal: Terminal): void {
    this.#all.delete(terminal.id);
    terminal.forget();
  }

  #changed(): void {
    // Sorted by end time, because an old command that has just ended still has output to report.
    const exited = [...this.#all.values()].filter(({ live }) => !live).sort((a, b) => a.changedAt - b.changedAt);
    for (const terminal of exited.slice(0, -mostExited)) this.#remove(terminal);
    for (const listener of this.#listeners) listener();
  }
}
