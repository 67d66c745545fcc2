import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { ReadWriteLock } from '../agent/read-write-lock.ts';
import { Session } from '../agent/session.ts';
import { SessionLog } from '../agent/session-log.ts';
import type { Workbench } from '../agent/workbench.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Keys } from '../models/keys.ts';
import { keyVariables } from '../models/providers.ts';
import type { SessionConfig } from '../protocol/events.ts';
import { Problem } from '../protocol/problem.ts';
import type { SessionSummary } from '../protocol/session-state.ts';
import { Permissions } from '../safety/permissions.ts';
import { Sandbox } from '../safety/sandbox.ts';
import { Secrets } from '../safety/secrets.ts';
import { askUserTool } from '../tools/ask-user.ts';
import { fileTools } from '../tools/file-tools.ts';
import { proposePlanTool } from '../tools/propose-plan.ts';
import { recallTool } from '../tools/recall.ts';
import { shellTools } from '../tools/shell.ts';
import { todoTool } from '../tools/todo.ts';
import { webFetchTool } from '../tools/web-fetch.ts';
import { Terminals } from '../workspace/terminals.ts';
import type { UserSettings } from './user-settings.ts';

/** What all projects share. */
export interface Stores {
  home: string;
  ledger: Ledger;
  keys: Keys;
  settings: UserSettings;
}

/** An open folder: its sessions, its terminals, and the tools that work in it. */
export class Project extends EventEmitter<{ session: [SessionSummary] }> {
  readonly root: string;
  readonly bench: Workbench;
  readonly terminals: Terminals;
  readonly #ledger: Ledger;
  readonly #sessions = new Map<string, Session>();
  /** The title and status last reported for each session. */
  readonly #reported = new Map<string, string>();

  constructor(root: string, { home, ledger, keys, settings }: Stores) {
    super();
    this.root = root;
    this.#ledger = ledger;
    const terminals = new Terminals({ root, hiddenVariables: keyVariables });
    const secrets = new Secrets({ root, home, ownKeys: () => keyVariables.flatMap((name) => process.env[name] ?? []) });
    const sandbox = new Sandbox({ root, home, secrets });
    const permissions = new Permissions({ root, home });
    this.terminals = terminals;
    this.bench = {
      root,
      home,
      ledger,
      keys,
      permissions,
      sandbox,
      secrets,
      lock: new ReadWriteLock(),
      tools: [
        ...fileTools,
        ...shellTools({ terminals, sandbox, secrets }),
        webFetchTool,
        recallTool(ledger),
        todoTool,
        askUserTool,
        proposePlanTool,
      ],
      userSettings: () => settings.read(),
      settings() {
        const own = settings.read();
        return { ...own, ...permissions.projectSettings(own) };
      },
    };
    this.#recoverUnfinished();
  }

  create(config: SessionConfig): Session {
    const session = this.#load(randomBytes(8).toString('hex'));
    session.log.append({ type: 'session.created', project: this.root, config });
    return session;
  }

  session(id: string): Session {
    const loaded = this.#sessions.get(id);
    if (loaded) return loaded;
    if (this.#ledger.summary(id)?.project === this.root) return this.#load(id);
    throw new Problem('session.unknown', `${this.root} has no session ${id}. Use "last" for its most recent one.`);
  }

  /** The session that `--resume` names. */
  resumed(name: string): Session {
    if (name !== 'last') return this.session(name);
    const [last] = this.#ledger.sessions(this.root, 1);
    if (last) return this.session(last.id);
    throw new Problem('session.unknown', `${this.root} has no session yet. Leave out --resume to start one.`);
  }

  /** Takes in what other processes have done to this project's sessions. */
  catchUp(since: number): void {
    for (const session of this.#sessions.values()) session.log.catchUp();
    this.#recoverUnfinished();
    for (const summary of this.#ledger.sessions(this.root, 50)) if (summary.updatedAt >= since) this.#report(summary);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
    await this.terminals.dispose();
    await this.bench.sandbox.dispose();
  }

  #recoverUnfinished(): void {
    for (const { id } of this.#ledger.unfinished(this.root)) this.session(id).recover();
  }

  #load(id: string): Session {
    const log = new SessionLog(this.#ledger, this.root, id);
    log.on('events', () => this.#report(log.summary()));
    const session = new Session(log, this.bench);
    this.#sessions.set(id, session);
    return session;
  }

  #report(summary: SessionSummary): void {
    const news = `${summary.status} ${summary.title}`;
    if (this.#reported.get(summary.id) === news) return;
    this.#reported.set(summary.id, news);
    this.emit('session', summary);
  }
}
