import { prompt } from '../../platform/prompt-files.ts';
import type { worktreeCommands } from '../../protocol/commands/worktrees.ts';
import { hasPassed, isUnderWay } from '../../protocol/events/tasks.ts';
import { Problem } from '../../protocol/problem.ts';
import { merge, reviewMerge } from '../../workspace/worktrees/merge.ts';
import type { Caller, Handlers } from '../caller.ts';
import { KnownPulls } from '../pull-requests/known-pulls.ts';
import { isCommitId } from '../pull-requests/thread-places.ts';
import { atLaunchAddress } from '../sessions/session-config.ts';
import { mergeWarnings, pullWarnings } from './merge-warnings.ts';
import { leaveNote } from './session-worktrees.ts';

function worktreeOf(sessionId: string, { project }: Caller) {
  const session = project.session(sessionId);
  const { worktree, title } = session.log.state;
  if (!worktree) throw new Problem('worktree.none', "This session works in the project's own folder.");
  const task = project.tasks.list().find((other) => other.worktree.branch === worktree.branch);
  const { pull } = new KnownPulls(project).ofBranch(worktree.branch) ?? {};
  return {
    pull,
    merged: pull?.state === 'merged' && isCommitId(pull.head) ? pull.head : undefined,
    session,
    worktree,
    task,
    title: task?.title ?? (title || 'Work'),
    checkout: project.worktrees.checkout(worktree),
  };
}

function idleWorktree(sessionId: string, caller: Caller) {
  const found = worktreeOf(sessionId, caller);
  const working = caller.ledger.unfinished(caller.project.root).some(({ branch }) => branch === found.worktree.branch);
  if (!working && !(found.task && isUnderWay(found.task))) return found;
  throw new Problem('worktree.busy', 'An agent is working in this worktree. Wait for it, or stop it.');
}

export const worktreeHandlers: Handlers<typeof worktreeCommands> = {
  'worktree.start': async ({ config, title }, caller) =>
    (await caller.project.worktrees.start({ config: atLaunchAddress(config, caller) }, title)).log.summary(),

  async 'worktree.review'({ sessionId }, caller) {
    const { checkout, title, task, pull } = worktreeOf(sessionId, caller);
    const { work, ...review } = await reviewMerge(checkout, title);
    const ofPull = pullWarnings(pull, review.into);
    if (!task) return ofPull.length > 0 ? { ...review, cautions: ofPull } : review;
    const cautions = await mergeWarnings(task, caller.project.tasks.list(), checkout.repository, work);
    return { ...review, cautions: [...ofPull, ...cautions], unchecked: !hasPassed(task) };
  },

  async 'worktree.merge'({ sessionId, token, unchecked }, caller) {
    const { session, checkout, worktree, title, task } = idleWorktree(sessionId, caller);
    if (task && !hasPassed(task) && !unchecked) {
      throw new Problem(
        'merge.unchecked',
        `Nothing was merged: "${task.title}" has not passed its check. Retry it, or review it again and merge it anyway.`,
      );
    }
    const commit = await merge(checkout, title, token);
    session.log.append({ type: 'notice', level: 'info', text: `You merged ${worktree.branch}.` });
    if (task) caller.project.tasks.noteMerged(task.id, commit);
    await caller.project.tasks.findMerged();
  },

  async 'worktree.resolve'({ sessionId }, caller) {
    const { session, checkout, title, task } = idleWorktree(sessionId, caller);
    if (task) return caller.project.tasks.resolve(task.id);
    const head = await checkout.repository.head();
    await checkout.open(head);
    const { asItStands, undecided } = await checkout.snapshot(title);
    const marked = await checkout.repository.marked(head, asItStands);
    // A merge that was left unfinished goes on, so that what is resolved in it stays so.
    if (undecided.length === 0) await checkout.save(title);
    const files = [...new Set([...marked, ...(undecided.length > 0 ? undecided : await checkout.beginMerge(head))])];
    leaveNote(session, prompt('tasks', 'conflicts', { files }));
    session.send({ text: prompt('tasks', 'resolve'), delivery: 'queue' }, caller.attended);
  },

  'worktree.previewRemoval'({ sessionId }, caller) {
    const { checkout, merged } = idleWorktree(sessionId, caller);
    return checkout.previewRemoval(merged);
  },

  async 'worktree.remove'({ sessionId }, caller) {
    const { session, checkout, worktree, title, merged } = idleWorktree(sessionId, caller);
    await caller.project.worktrees.dismiss(worktree);
    const removal = await checkout.remove(title, merged);
    caller.broadcast({ channel: 'stale', topic: 'branch' });
    const told = [
      'The worktree has been removed. Another message makes it again.',
      removal.branch && `Its work is on the branch ${removal.branch}.`,
      removal.folder && `The files that git does not keep are in ${removal.folder}.`,
    ];
    session.log.append({ type: 'notice', level: 'info', text: told.filter(Boolean).join(' ') });
    return removal;
  },
};
