// The narrow views of a session and a turn. The parts of the agent take these, so that none depends on the whole.
import type { Auditor } from '../../audit/auditor.ts';
import type { Attachment } from '../../protocol/events/attachments.ts';
import type { Delivery, EventOf, Worktree } from '../../protocol/events/events.ts';
import type { Runner } from '../../protocol/events/runner.ts';
import type { SessionLog } from './session-log.ts';
import type { Workdir } from './workdir.ts';

/** A session's events, the folder in which it works, and the session that started it. */
export interface SessionScope {
  readonly log: SessionLog;
  readonly workdir: Workdir;
  readonly parent?: SessionScope;
}

/** The same while a turn runs. */
export interface TurnScope extends SessionScope {
  /** Aborts when the turn is interrupted. */
  readonly signal: AbortSignal;
  /** Whether someone can answer questions now. */
  readonly attended: boolean;
  /** Someone who can answer began the turn, so it waits for them even while they are away. */
  readonly waitsForUser: boolean;
  /** Shows a warning, unless the session has already given one on this topic. */
  warnOnce(text: string, topic?: string): void;
}

export interface Input {
  text: string;
  attachments?: Attachment[];
  byAgent?: boolean;
  untyped?: boolean;
  delivery: Delivery;
}

/** What a parent and its sub-agents can do to each other. */
export interface SessionHandle extends SessionScope {
  readonly parent?: SessionHandle;
  readonly children: ReadonlySet<SessionHandle>;
  readonly busy: boolean;
  readonly auditor: Auditor;
  send(input: Input, attended: boolean): void;
  idle(): Promise<void>;
  interrupt(): Promise<unknown>;
  /** Keeps the running turn, if there is one, from ending before a sub-agent's work is `done`. */
  waitFor(child: SessionHandle, done: Promise<unknown>): void;
  /** Commits the work to the worktree's branch, and resolves to the files that it has changed. */
  saveWorktree(worktree: Worktree): Promise<string[]>;
}

export type SessionOrigin = Pick<EventOf<'session.created'>, 'config' | 'parent' | 'worktree' | 'taskId'>;

/** What a session needs of its project's worktrees. */
export interface WorktreeHost<Session = SessionHandle> {
  /** Creates a session in a new worktree, from the last commit of the origin's worktree or else of the project. */
  start(origin: SessionOrigin, title: string): Promise<Session>;
  /** Before a turn, this makes the session's worktree again if it was removed, and sets it up if it is new. */
  prepare(session: SessionScope, signal: AbortSignal): Promise<void>;
  save(worktree: Worktree, message: string): Promise<string[]>;
}

/** The project, in which a session finds and starts others. */
export interface SessionHost<Session = SessionHandle> {
  /** This process, as the turns that it runs name it. */
  readonly runner: Runner;
  create(origin: SessionOrigin): Session;
  session(id: string): Session;
  worktrees: WorktreeHost<Session>;
}
