import { note } from '../../context/notes.ts';
import { isBeingWritten } from '../../ledger/file-lock.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { ReceiptLine } from '../../protocol/events/audit.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import type { ProblemData } from '../../protocol/problem.ts';
import { printedBeforeCrash } from '../../tools/shell/output-files.ts';
import { clearUnfinishedWrites } from '../../workspace/edits/unfinished-writes.ts';
import type { SessionLog } from '../session/session-log.ts';
import { cutReply, ReplyCopy } from './cut-reply.ts';

export type Ending = { outcome: 'completed' | 'interrupted' | 'crashed' } | { outcome: 'failed'; problem: ProblemData };

function afterCrash(home: string): EventBody[] {
  const cut = clearUnfinishedWrites(home, (file) => isBeingWritten(home, file)).map(
    ({ file, saved }) => `${file} was being written in place, and may be incomplete. Its old content is in ${saved}.`,
  );
  const texts = ['Sightline closed during this turn. Nothing was run again.', ...cut];
  return texts.map((text) => ({ type: 'notice', level: 'warning', text }));
}

/** What had come of the reply that was streaming when the process died, and a word on the rest. */
function brokenReply({ state }: SessionLog, copy: ReplyCopy): EventBody[] {
  const saved = copy.read();
  const say = (text: string): EventBody => ({ type: 'notice', level: 'info', text });
  if (!saved)
    return state.openCalls.length + state.approvals.length > 0 ? [] : [say('Any reply that was on its way is lost.')];
  return [
    { type: 'model.replied', ...cutReply(saved.origin, saved.text), durationMs: saved.durationMs },
    say('The last reply was cut off. What had come of it is kept, and none of its calls ran.'),
  ];
}

/** Ends a turn in one write that leaves nothing open: every request settled, every call answered. */
export function endTurn(log: SessionLog, home: string, ending: Ending, receipt?: ReceiptLine): void {
  const { approvals, openCalls, queue, turn } = log.state;
  const copy = turn && ending.outcome === 'crashed' ? new ReplyCopy(log, home) : undefined;
  const events = copy ? brokenReply(log, copy) : [];
  for (const { approvalId } of approvals) {
    events.push({ type: 'approval.resolved', approvalId, decision: { verdict: 'cancelled' } });
  }
  for (const { callId, tool } of openCalls) {
    const result = log.state.startedCalls.includes(callId)
      ? {
          output: prompt('calls', 'interrupted', { printed: printedBeforeCrash(home, log.id, callId) }),
          outcome: 'interrupted',
        }
      : { output: prompt('calls', 'not-started'), outcome: 'not run' };
    events.push({ type: 'tool.finished', callId, tool, status: 'interrupted', ...result, durationMs: 0 });
  }
  if (ending.outcome !== 'completed') {
    for (const { inputId } of queue) events.push({ type: 'input.removed', inputId, returned: true });
  }
  if (turn) {
    if (ending.outcome === 'crashed') events.push(...afterCrash(home));
    if (ending.outcome === 'crashed' || ending.outcome === 'interrupted') events.push(note(ending.outcome));
    events.push({
      ...ending,
      type: 'turn.ended',
      outcome: ending.outcome === 'crashed' ? 'interrupted' : ending.outcome,
      ...(receipt && { receipt }),
    });
  }
  log.append(...events);
  copy?.remove();
}
