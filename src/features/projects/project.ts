import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { recordEndedCommands } from '../../agent/notes/ended-commands.ts';
import type { SessionHost, SessionOrigin } from '../../agent/session/scope.ts';
import { Session } from '../../agent/session/session.ts';
import { SessionLog } from '../../agent/session/session-log.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import type { Runner } from '../../protocol/events/runner.ts';
import { ifPossible, Problem } from '../../protocol/problem.ts';
import type { SessionSummary } from '../../protocol/views/session-state.ts';
import { Followers } from '../takeover/followers.ts';
import type { Board } from '../tasks/board.ts';
import { taskBoard } from '../tasks/task-sessions.ts';
import { Worktrees } from '../worktrees/session-worktrees.ts';
import { type Stores, Workdirs } from './workdirs.ts';

function expectSession(ledger: Ledger, root: string, id: string): string {
  if (ledger.summary(id)?.project === root) return id;
  throw new Problem('session.unknown', `${root} has no session ${id}. Use "last" for its most recent one.`);
}

/** The id of the session that `--resume` names. */
export function resumedId(ledger: Ledger, root: string, name: string): string {
  const id = name === 'last' ? ledger.lastSession(root)?.id : expectSession(ledger, root, name);
  if (id) return id;
  throw new Problem(
    'session.unknown',
    `${root} has no session yet, or only archived ones. Leave out --resume to start one.`,
  );
}

/** An open folder and its sessions. */
export class Project
  extends EventEmitter<{ session: [SessionSummary]; events: [Session, SessionEvent[]]; close: [] }>
  implements SessionHost<Session>
{
  /** A folder that is closed and opened again gets another. */
  readonly id = randomBytes(8).toString('hex');
  readonly root: string;
  readonly workdirs: Workdirs;
  readonly worktrees = new Worktrees(this);
  readonly tasks: Board;
  readonly runner: Runner;
  readonly followers: Followers;
  readonly #ledger: Ledger;
  readonly #sessions = new Map<string, Session>();
  /** What was last reported of each session. */
  readonly #reported = new Map<string, string>();

  constructor(root: string, stores: Stores, runner: Runner) {
    super();
    // Each subscription of each window listens.
    this.setMaxListeners(0);
    this.root = root;
    this.runner = runner;
    this.followers = new Followers(runner);
    this.#ledger = stores.ledger;
    this.workdirs = new Workdirs(root, stores);
    this.workdir.permissions.clients.onLapse = () => this.mcp.refresh();
    this.tasks = taskBoard(this, this.worktrees);
    this.terminals.onChange(() => {
      for (const session of this.#sessions.values()) ifPossible(() => recordEndedCommands(session));
    });
    this.#recoverUnfinished();
  }

  get workdir() {
    return this.workdirs.at(this.root);
  }

  /** Returns the session's workdir, which may be a worktree, or the project's own if no session is given. */
  workdirOf(sessionId: string | undefined) {
    return sessionId ? this.session(sessionId).workdir : this.workdir;
  }

  /** The sessions that a client has opened, or that have run, in this process. */
  get loadedSessions(): Session[] {
    return [...this.#sessions.values()];
  }

  get terminals() {
    return this.workdirs.terminals;
  }

  get mcp() {
    return this.workdirs.mcp;
  }

  /** The sessions that have a turn in this process. */
  get busySessions(): Session[] {
    return [...this.#sessions.values()].filter(({ busy }) => busy);
  }

  /** The agent's commands that have not ended. The user's own shells are left out. */
  get runningCommands() {
    return this.terminals
      .list()
      .flatMap(({ sessionId, ...terminal }) =>
        sessionId && terminal.state !== 'exited' ? { ...terminal, sessionId } : [],
      );
  }

  /** Whether closing the project would interrupt something. */
  get hasWork(): boolean {
    return this.busySessions.length + this.runningCommands.length + this.tasks.underWayHere().length > 0;
  }

  /** Ends that work, and leaves the project open. */
  async stopWork(): Promise<void> {
    await Promise.all(this.tasks.underWayHere().map(({ id }) => this.tasks.cancel(id)));
    await Promise.all(this.busySessions.map((session) => session.interrupt()));
    await Promise.all(this.runningCommands.map(({ id }) => this.terminals.stop(id, 'user')));
  }

  create(origin: SessionOrigin): Session {
    const log = new SessionLog(this.#ledger, this.root, randomBytes(8).toString('hex'));
    const session = this.#adopt(log, origin);
    log.append({ type: 'session.created', project: this.root, ...origin });
    return session;
  }

  session(id: string): Session {
    const loaded = this.#sessions.get(id);
    if (loaded) return loaded;
    expectSession(this.#ledger, this.root, id);
    const log = new SessionLog(this.#ledger, this.root, id);
    const session = this.#adopt(log, log.state);
    // Whoever follows its parent has yet to hear of what it has stored.
    if (session.parent) this.emit('events', session, []);
    return session;
  }

  unload(id: string): void {
    this.#sessions.get(id)?.summaries.cancel();
    this.#sessions.delete(id);
    this.#reported.delete(id);
  }

  /** Reads what other processes have written to this project's sessions. */
  catchUp(since: number): void {
    for (const [id, { log }] of this.#sessions) {
      if (this.#ledger.summary(id)) log.catchUp();
      else this.unload(id);
    }
    this.#recoverUnfinished();
    for (const summary of this.#ledger.updatedSince(this.root, since)) this.#report(summary);
    this.followers.update();
    this.tasks.advance();
  }

  /** Closes the turns of processes that have died, which write nothing to say so. */
  noticeDeaths(): void {
    for (const session of this.#sessions.values())
      if (session.log.state.turn) ifPossible(() => session.runsElsewhere());
    this.followers.update();
  }

  async close(): Promise<void> {
    this.emit('close');
    this.followers.close();
    await this.tasks.close();
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
    await this.workdirs.close();
  }

  #recoverUnfinished(): void {
    for (const { id } of this.#ledger.unfinished(this.root)) this.session(id).recover();
  }

  #adopt(log: SessionLog, { parent, worktree }: SessionOrigin): Session {
    const workdir = this.workdirs.at(worktree?.folder ?? this.root);
    const session = new Session({ log, workdir, host: this, parent: parent && this.session(parent.sessionId) });
    this.#sessions.set(log.id, session);
    log.on('events', (events) => {
      this.#report(log.summary());
      this.emit('events', session, events);
      if (events.some(({ type }) => type === 'turn.started' || type === 'turn.ended')) this.followers.update();
    });
    session.recover();
    return session;
  }

  #report(summary: SessionSummary): void {
    const news = JSON.stringify({ ...summary, updatedAt: 0 });
    if (this.#reported.get(summary.id) === news) return;
    this.#reported.set(summary.id, news);
    this.emit('session', summary);
  }
}
