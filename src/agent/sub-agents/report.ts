// A sub-agent's report to its parent. Its replies to the user's own messages are added to that, and do not replace it.

import { prompt } from '../../platform/prompt-files.ts';
import { answerOf, callsOf } from '../../protocol/events/conversation.ts';
import type { EventOf, SessionEvent, ToolResult } from '../../protocol/events/events.ts';
import { treeOf } from '../session/lineage.ts';
import type { SessionHandle } from '../session/scope.ts';

export type Report = Pick<EventOf<'agent.finished'>, 'outcome' | 'answer' | 'followUps' | 'files' | 'problem'>;

/** The worktree that a sub-agent does not share with its parent. */
const ownWorktree = ({ log, parent }: SessionHandle) =>
  log.state.worktree?.branch === parent?.log.state.worktree?.branch ? undefined : log.state.worktree;

/** Listens until the child is idle. Its first turn must have been started, and not yet have taken a step. */
export async function reportOf(child: SessionHandle, briefed: boolean): Promise<Report> {
  const { log } = child;
  const exchanges = [{ message: '', answer: '' }];
  const files = new Set<string>();
  /** Whether its latest reply ended a piece of work. A message that comes in the middle of one only steers it. */
  let settled = !briefed;
  const hear = (events: SessionEvent[]) => {
    for (const event of events) {
      const current = exchanges.at(-1) ?? { message: '', answer: '' };
      if (event.type === 'user.message' && !event.byAgent && settled) {
        exchanges.push({ message: event.text, answer: '' });
        settled = false;
      } else if (event.type === 'model.replied') {
        current.answer = answerOf(event.parts);
        settled = callsOf(event.parts).length === 0;
      } else if (event.type === 'turn.ended') {
        settled = true;
        for (const file of treeOf(child).flatMap((one) => one.log.state.changedFiles)) files.add(file);
      }
    }
  };
  log.on('events', hear);
  await child.idle().finally(() => log.off('events', hear));

  const { lastOutcome: outcome = 'failed', lastProblem } = log.state;
  const own = ownWorktree(child);
  const saved = own && (await child.saveWorktree(own).catch(() => undefined));
  const [first, ...followUps] = exchanges;
  return {
    outcome,
    answer: first?.answer ?? '',
    ...(followUps.length > 0 && { followUps }),
    files: saved ?? [...files],
    problem: lastProblem?.message,
  };
}

/** Joins a report to the earlier one for the same call, after the user has had the sub-agent go on. */
export function joined(earlier: Report | undefined, later: Report): Report {
  const followUps = [...(earlier?.followUps ?? []), ...(later.followUps ?? [])];
  return {
    ...later,
    answer: later.answer || (earlier?.answer ?? ''),
    ...(followUps.length > 0 && { followUps }),
    files: [...new Set([...(earlier?.files ?? []), ...later.files])],
  };
}

export function resultOf(child: SessionHandle, { outcome, ...told }: Report): ToolResult {
  const { log } = child;
  const values = { id: log.id, title: log.state.title, ...told, branch: ownWorktree(child)?.branch, [outcome]: true };
  const status = ({ completed: 'ok', failed: 'error', interrupted: 'interrupted' } as const)[outcome];
  const ending = ({ completed: 'finished', failed: 'failed', interrupted: 'stopped' } as const)[outcome];
  return { status, output: prompt('tools/agent', 'report', values), outcome: ending };
}
