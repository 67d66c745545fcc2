import { EventEmitter } from 'node:events';
import { Project, resumedId } from '../features/projects/project.ts';
import type { Stores } from '../features/projects/workdirs.ts';
import { openLedger } from '../ledger/open-ledger.ts';
import { Keys } from '../models/keys.ts';
import { writeLog } from '../platform/app-log.ts';
import type { LaunchOptions } from '../platform/launch-options.ts';
import { projectRoot, resolvePath } from '../platform/paths.ts';
import type { Push } from '../protocol/commands/index.ts';
import type { Task } from '../protocol/events/tasks.ts';
import { ifPossible } from '../protocol/problem.ts';
import type { TerminalInfo } from '../protocol/terminals.ts';
import type { SessionSummary } from '../protocol/views/session-state.ts';
import { UserSettings } from '../settings/user-settings.ts';
import { Client } from './client.ts';

/** How often a window looks for what other Sightline processes have stored. */
const catchUpMs = 1000;

export interface Connection {
  /** Absent for a window that has no project yet. */
  root?: string;
  options?: LaunchOptions;
  /** Whether someone can answer approvals. */
  attended: boolean;
  push(message: Push): void;
}

/** All of Sightline but its faces. The window and the command line each reach it through a Client. */
export class Engine {
  readonly #stores: Stores;
  readonly #projects = new Map<string, Project>();
  readonly #closing = new Set<Promise<void>>();
  readonly #clients = new Set<Client>();
  readonly #releaseLedger: () => void;
  readonly #news = new EventEmitter<{
    session: [SessionSummary];
    tasks: [string, Task[]];
    terminals: [string, TerminalInfo[]];
  }>();
  #watch?: NodeJS.Timeout;

  /** `tell` hears of a damaged ledger that had to be set aside. */
  constructor(folder: string, tell = (text: string): void => console.error(`sightline: ${text}`)) {
    const home = resolvePath(process.cwd(), folder);
    const { ledger, release, setAside } = openLedger(home);
    this.#releaseLedger = release;
    this.#stores = { home, ledger, keys: new Keys(home), settings: new UserSettings(home) };
    if (!setAside) return;
    writeLog(setAside);
    tell(setAside);
  }

  connect({ root, options = {}, attended, push }: Connection): Client {
    // First, so that a wrong name leaves no project open and trusted.
    const resume = root && options.resume && resumedId(this.#stores.ledger, projectRoot(root), options.resume);
    const project = root === undefined ? undefined : this.#open(root);
    if (options.trust) project?.workdir.permissions.trustForThisRun();
    if (attended) this.#watch ??= this.#watchOtherProcesses();
    if (attended) project?.mcp.refresh();
    const client = new Client({
      ...this.#stores,
      projects: this.#projects,
      project,
      resume,
      options,
      attended,
      push,
      broadcast: (message) => {
        if (message.channel === 'stale') for (const open of this.#projects.values()) open.mcp.refresh();
        for (const other of this.#clients) other.push(message);
      },
      onClose: () => this.#clients.delete(client),
    });
    this.#clients.add(client);
    return client;
  }

  /** Hears of every change of title or status, in every open project. */
  onSession(listener: (summary: SessionSummary) => void): void {
    this.#news.on('session', listener);
  }

  /** Hears of every change to the tasks of an open project. */
  onTasks(listener: (root: string, tasks: Task[]) => void): void {
    this.#news.on('tasks', listener);
  }

  /** Hears of every change to the terminals of an open project. */
  onTerminals(listener: (root: string, terminals: TerminalInfo[]) => void): void {
    this.#news.on('terminals', listener);
  }

  /** The agent's commands that closing a project would end. */
  runningCommands(root: string): string[] {
    const terminals = this.#projects.get(root)?.terminals.list() ?? [];
    return terminals.filter(({ sessionId, state }) => sessionId && state !== 'exited').map(({ title }) => title);
  }

  /** Interrupts the project's turns and ends its commands. Closing a client does neither, so that a reload is safe. */
  async closeProject(root: string): Promise<void> {
    const project = this.#projects.get(root);
    this.#projects.delete(root);
    if (!project) return;
    const closing = project.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
    await closing;
  }

  async close(): Promise<void> {
    clearInterval(this.#watch);
    await Promise.all([...this.#closing, ...[...this.#projects.keys()].map((root) => this.closeProject(root))]);
    for (const client of this.#clients) client.close();
    this.#stores.ledger.close();
    this.#releaseLedger();
  }

  #open(folder: string): Project {
    const root = projectRoot(folder);
    let project = this.#projects.get(root);
    if (!project) {
      project = new Project(root, this.#stores);
      project.on('session', (summary) => this.#news.emit('session', summary));
      project.tasks.on('change', (tasks) => this.#news.emit('tasks', root, tasks));
      const { terminals } = project;
      terminals.onChange(() => this.#news.emit('terminals', root, terminals.list()));
      this.#projects.set(root, project);
    }
    // On a full disk a project must still open, so that its sessions can be read and deleted.
    ifPossible(() => this.#stores.ledger.noteProjectOpened(root));
    return project;
  }

  #watchOtherProcesses(): NodeJS.Timeout {
    const { ledger } = this.#stores;
    let last = { version: ledger.outsideVersion(), at: Date.now() };
    return setInterval(() => {
      const version = ledger.outsideVersion();
      if (version === last.version) {
        for (const project of this.#projects.values()) project.noticeDeaths();
        return;
      }
      const now = { version, at: Date.now() };
      // It is tried again at the next tick. The user hears of a ledger that cannot be written when they next send.
      ifPossible(() => {
        for (const project of this.#projects.values()) project.catchUp(last.at - catchUpMs);
        last = now;
      });
    }, catchUpMs).unref();
  }
}
