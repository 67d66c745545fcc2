// One task from start to end: an agent works, the check runs, and the work is committed or tried again.

import { prompt } from '../../platform/prompt-files.ts';
import type { Failure } from '../../protocol/audit.ts';
import type { Worktree } from '../../protocol/events/events.ts';
import { type Attempt, type CheckResult, defaultCheckSeconds, type Task } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';
import { listed } from '../../protocol/text/figures.ts';
import type { Checkout } from '../../workspace/worktrees/checkout.ts';
import type { Repository } from '../../workspace/worktrees/repository.ts';
import { flagsOf } from './flags.ts';

/** What tasks need of the engine's sessions. */
export interface TaskSessions {
  checkout(worktree: Worktree): Checkout;
  /** Creates an attempt's session, with a note for its first step. */
  create(task: Task, note: string): string;
  /** Sends `text` or, in a session that was cut short, goes on. Resolves when the agent and its commands have ended. */
  work(task: Task, sessionId: string, text: string, signal: AbortSignal): Promise<void>;
  check(sessionId: string, command: string, seconds: number, signal: AbortSignal): Promise<CheckResult>;
  /** The tests that failed in the session's own runs of them. */
  failures(sessionId: string): Promise<Failure[]>;
  /** Ends the processes that a worktree's sessions have left. */
  dismiss(worktree: Worktree): Promise<void>;
}

interface Run {
  task(): Task;
  /** Stores the change before it returns, so that a restart goes on from there. */
  update(change: Partial<Task>): void;
  dependencies: Task[];
  sessions: TaskSessions;
  signal: AbortSignal;
}

const textOf = ({ title, description }: Task): string => `${title}\n\n${description}`.trim();

export async function runTask(run: Run): Promise<void> {
  const checkout = run.sessions.checkout(run.task().worktree);
  while (true) {
    run.signal.throwIfAborted();
    const { attempts, limit } = run.task();
    const last = attempts.at(-1);
    const unfinished = last && !last.check ? last : undefined;
    if (!unfinished && attempts.length >= limit) return run.update({ status: 'failed' });
    run.update({ status: 'working' });
    const attempt = await finish(run, checkout, unfinished ?? (await begin(run, checkout)));
    const recorded = { attempts: run.task().attempts.with(-1, attempt) };
    if (attempt.check.passed) return settle(run, checkout, { ...recorded, commit: attempt.commit });
    run.update(recorded);
  }
}

async function begin(run: Run, checkout: Checkout): Promise<Attempt> {
  const task = run.task();
  const earlier = task.resolving ? task.commit : undefined;
  const start = earlier ?? (await withDependencies(checkout.repository, task, run.dependencies));
  await checkout.open(start);
  await checkout.reset(start);
  const last = task.attempts.at(-1);
  const failure = last?.check?.passed === false && { ...last.check, commit: last.commit?.slice(0, 12) };
  const notes = [prompt('tasks', 'attempt', { check: task.check, failure })];
  if (earlier)
    notes.push(prompt('tasks', 'conflicts', { files: await checkout.beginMerge(task.base), task: textOf(task) }));
  const attempt = { sessionId: run.sessions.create(task, notes.join('\n\n')), start: earlier ? task.base : start };
  run.update({ attempts: [...task.attempts, attempt] });
  return attempt;
}

async function withDependencies(repository: Repository, { base, title }: Task, dependencies: Task[]): Promise<string> {
  let start = base;
  for (const { title: name, commit = base } of dependencies) {
    const { tree, conflicts } = await repository.tryMerge(start, commit);
    if (conflicts.length > 0) {
      throw new Problem(
        'task.conflict',
        `The work of "${name}" conflicts in ${listed(conflicts)} with the rest of what "${title}" starts from. Merge its dependencies, then retry.`,
      );
    }
    start = await repository.commit(tree, [start, commit], `Merge the task "${name}"`);
  }
  return start;
}

async function finish({ task: current, update, sessions, signal }: Run, checkout: Checkout, attempt: Attempt) {
  const task = current();
  const { repository } = checkout;
  await sessions.work(task, attempt.sessionId, task.resolving ? prompt('tasks', 'resolve') : textOf(task), signal);
  update({ status: 'checking' });
  // The snapshot comes before the check, so that nothing which the check writes is committed.
  const { commit, undecided } = await checkout.snapshot(
    task.resolving ? `Resolve the conflicts of "${task.title}"` : textOf(task),
  );
  const marked = task.resolving ? await repository.marked(attempt.start, commit) : [];
  const left = [...new Set([...undecided, ...marked])];
  const check =
    left.length > 0
      ? { passed: false, outcome: 'conflicts left', output: prompt('tasks', 'conflicts-left', { files: listed(left) }) }
      : await sessions.check(attempt.sessionId, task.check, task.seconds ?? defaultCheckSeconds, signal);
  if (!check.passed) await checkout.keep(commit);
  const flags = await flagsOf(
    repository,
    attempt.start,
    commit,
    task.check,
    await sessions.failures(attempt.sessionId),
  );
  return { ...attempt, commit, check, flags };
}

/** Removes the worktree's folder, which frees its space and lets the user check the branch out. */
async function settle(run: Run, checkout: Checkout, passed: Pick<Task, 'attempts'> & { commit: string }) {
  const task = run.task();
  await run.sessions.dismiss(task.worktree);
  await checkout.reset(passed.commit);
  // The task has passed even if its folder cannot be removed.
  await checkout.close(task.title).catch(() => {});
  run.update({ ...passed, status: 'passed', resolving: undefined });
}
