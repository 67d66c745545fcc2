// Starts and prepares sessions' worktrees, and runs the user's set-up and check commands in them.

import { setTimeout as sleep } from 'node:timers/promises';
import { modeOf } from '../../agent/session/lineage.ts';
import { rulesOf } from '../../agent/session/rules.ts';
import type { SessionHost, SessionOrigin, SessionScope, WorktreeHost } from '../../agent/session/scope.ts';
import type { Session } from '../../agent/session/session.ts';
import type { Workdir } from '../../agent/session/workdir.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { Worktree } from '../../protocol/events/events.ts';
import type { CheckResult } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';
import { listed } from '../../protocol/text/figures.ts';
import { guardedRepository } from '../../safety/held-files/unseen-code.ts';
import type { Terminals } from '../../workspace/shell/terminals.ts';
import { Checkout, planWorktree } from '../../workspace/worktrees/checkout.ts';
import { type Command, expectSandbox, runSandboxed } from '../tasks/sandboxed-command.ts';

/** What worktrees and tasks need of a project. */
export interface ProjectHost extends SessionHost<Session> {
  root: string;
  workdir: Workdir;
  workdirs: { at(folder: string): Workdir };
  terminals: Terminals;
}

const setUpSeconds = 1800;
const writerRetryMs = 100;

/** Leaves a text for the model's next step. Unlike a message, it is not searched for constraints or mentions. */
export function leaveNote({ log }: Session, text: string): void {
  log.append({ type: 'note.queued', topic: 'task', text: prompt('notes', '', { text }) });
}

export class Worktrees implements WorktreeHost<Session> {
  readonly #project: ProjectHost;

  constructor(project: ProjectHost) {
    this.#project = project;
  }

  checkout(worktree: Worktree): Checkout {
    return new Checkout(guardedRepository(this.#project.workdir), this.#project.workdir.home, worktree);
  }

  async start(origin: SessionOrigin, title: string): Promise<Session> {
    const repository = guardedRepository(this.#project.workdir);
    const from = origin.worktree && (await this.checkout(origin.worktree).tip());
    const worktree = planWorktree(repository, this.#project.workdir.home, title, from ?? (await repository.head()));
    const dirty = from ? [] : await repository.leftBehind();
    await this.checkout(worktree).open(worktree.base);
    const session = this.#project.create({ ...origin, worktree });
    if (dirty.length > 0) {
      const text = `This worktree starts from your last commit, without the uncommitted changes in ${listed(dirty)}.`;
      session.log.append({ type: 'notice', level: 'warning', text });
    }
    return session;
  }

  async prepare(session: SessionScope, signal: AbortSignal): Promise<void> {
    const { worktree } = session.log.state;
    if (!worktree) return;
    const checkout = this.checkout(worktree);
    const { copy = ['node_modules'], setUp: command } = session.workdir.settings().worktrees ?? {};
    await checkout.open(await checkout.repository.head());
    await checkout.setUpOnce(copy, async () => {
      if (!command?.trim()) return;
      session.log.append({ type: 'notice', level: 'info', text: `Setting up the worktree: ${command}` });
      const { passed, outcome, output } = await this.#run(session, {
        command,
        seconds: setUpSeconds,
        signal,
        installs: true,
      });
      if (passed) return;
      const advice = `The worktree's set-up command failed (${outcome}). Mend "worktrees.setUp" in the settings, and try again.`;
      throw new Problem('worktree.set-up', `${advice}\n${output.slice(-1500)}`.trimEnd());
    });
  }

  async save(worktree: Worktree, message: string): Promise<string[]> {
    const checkout = this.checkout(worktree);
    return (await checkout.repository.changes(worktree.base, await checkout.save(message))).map(({ file }) => file);
  }

  async runCheck(session: Session, command: string, seconds: number, signal: AbortSignal): Promise<CheckResult> {
    await expectSandbox(this.#project.workdir.sandbox, modeOf(session));
    await this.prepare(session, signal);
    return this.#run(session, { command, seconds, signal });
  }

  /**
   * Runs the check of a task or of `run --check`, and records how it went. This process stays the session's writer
   * meanwhile, so that other processes come here to steer or stop the work.
   */
  async check(
    session: Session,
    command: string,
    seconds: number,
    signal = new AbortController().signal,
  ): Promise<CheckResult> {
    let release = session.log.tryHold();
    for (; !release; release = session.log.tryHold()) await sleep(writerRetryMs).then(() => signal.throwIfAborted());
    session.check = new AbortController();
    try {
      const result = await this.runCheck(session, command, seconds, AbortSignal.any([signal, session.check.signal]));
      const { output, exitCode, inContainer } = result;
      session.log.append({ type: 'check.ran', command, output, exitCode, inContainer });
      const text = result.passed ? `The check passed: ${command}` : `The check failed (${result.outcome}): ${command}`;
      session.log.append({ type: 'notice', level: result.passed ? 'info' : 'warning', text });
      return result;
    } finally {
      session.check = undefined;
      release();
    }
  }

  async stopCommands({ branch }: Worktree): Promise<void> {
    const { terminals, workdir } = this.#project;
    const inIt = terminals
      .list()
      .filter(({ sessionId }) => sessionId && workdir.ledger.summary(sessionId)?.branch === branch);
    await Promise.all(inIt.map(({ id }) => terminals.stop(id)));
  }

  /** Ends a worktree's commands, servers and shell hosts, and takes it out of the index, before its folder is removed. */
  async dismiss(worktree: Worktree): Promise<void> {
    await this.stopCommands(worktree);
    const { sandbox, codeIndex, languageServers } = this.#project.workdirs.at(worktree.folder);
    await languageServers.stop();
    await Promise.all([sandbox.retire(), codeIndex.forget()]);
  }

  #run(session: SessionScope, job: Command): Promise<CheckResult> {
    const { workdir, log } = session;
    const rules = rulesOf(session);
    return runSandboxed(
      { ...workdir, sessionId: log.id, mode: modeOf(session), rules, terminals: this.#project.terminals },
      job,
    );
  }
}
