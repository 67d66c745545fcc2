// What the user should know before merging a worktree's work, beyond its diff.

import { hasPassed, type Task } from '../../protocol/events/tasks.ts';
import type { PullRequest } from '../../protocol/forge.ts';
import { counted } from '../../protocol/text/figures.ts';
import type { Repository } from '../../workspace/worktrees/repository.ts';
import { ancestorsOf } from '../tasks/dependencies.ts';

const named = (tasks: Task[]) => tasks.map(({ title }) => `"${title}"`).join(', ');

function notPassed({ id, attempts, check }: Task, board: Task[]): string {
  const failures = attempts.filter((attempt) => attempt.check?.passed === false).length;
  const waiting = board.filter((other) => other.needs.includes(id) && !hasPassed(other));
  return [
    `This work has not passed its check (${check}).`,
    failures > 0 && `It failed ${counted(failures, 'time')}.`,
    waiting.length > 0 && `Merging it does not start ${named(waiting)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** `work` is the commit that would be merged. */
export async function mergeWarnings(
  task: Task,
  board: Task[],
  repository: Repository,
  work: string,
): Promise<string[]> {
  const warnings = [];
  if (!hasPassed(task)) warnings.push(notPassed(task, board));
  else if (task.commit && (await repository.changes(task.commit, work)).length > 0)
    warnings.push('This work has changed since it passed its check, which has not run again.');
  const along = ancestorsOf(task, board).filter(({ status }) => status === 'passed');
  if (along.length > 0) warnings.push(`It builds on ${named(along)}, whose work is merged with it.`);
  return warnings;
}

/** `into` is the user's own branch. */
export function pullWarnings(pull: PullRequest | undefined, into: string): string[] {
  if (!pull || pull.state === 'closed') return [];
  return [
    pull.state === 'open'
      ? `Pull request ${pull.number} is open for this branch. Merging here changes only your own ${into}, and leaves it open.`
      : `Pull request ${pull.number} has merged this branch into ${pull.base}. Pull that first, or its work is merged twice.`,
  ];
}
