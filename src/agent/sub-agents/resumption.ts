// A sub-agent that the user sets to work again, after it has ended or been stopped, still reports to its parent.

import { reportProblem } from '../../platform/app-log.ts';
import type { EventOf } from '../../protocol/events/events.ts';
import { ifPossible } from '../../protocol/problem.ts';
import type { SessionHandle } from '../session/scope.ts';
import { leaveReport } from './delegation.ts';
import { joined, reportOf, resultOf } from './report.ts';

/** The call that last gave it work, and how that ended. There is none once the parent has been rewound past it. */
function lastAssignment(parent: SessionHandle, child: SessionHandle) {
  const events = [...parent.log.reader.branch({ types: ['agent.started', 'agent.finished'] })].flat();
  const started = events.findLast(
    (event): event is EventOf<'agent.started'> => event.type === 'agent.started' && event.childId === child.log.id,
  );
  const finished = events.findLast(
    (event): event is EventOf<'agent.finished'> => event.type === 'agent.finished' && event.callId === started?.callId,
  );
  return started && { started, finished };
}

/** An idle parent is not woken by a report, so the report also goes to the session above that one. */
function passUp(session: SessionHandle, title: string, output: string): void {
  leaveReport(session, output);
  if (session.busy) return;
  const text = `The sub-agent “${title}” has reported again. The agent gets that with your next message.`;
  session.log.append({ type: 'notice', level: 'info', text });
  if (session.parent) passUp(session.parent, title, output);
}

/** Call it as the turn starts. If the parent is in a turn, that waits for the report. */
export function reportResumedWork(child: SessionHandle): Promise<void> | undefined {
  const { parent } = child;
  const assignment = parent && lastAssignment(parent, child);
  if (!parent || !assignment) return;
  const { callId, childId, background } = assignment.started;
  ifPossible(() => parent.log.append({ type: 'agent.started', callId, childId, background }));
  const done = reportOf(child, false)
    .then((report) => {
      parent.log.append({ type: 'agent.finished', callId, ...joined(assignment.finished, report) });
      passUp(parent, child.log.state.title, resultOf(child, report).output);
    })
    .catch((error) => {
      const text = `Its parent could not be given this answer. ${reportProblem('report', error).message}`;
      ifPossible(() => child.log.append({ type: 'notice', level: 'warning', text }));
    });
  parent.waitFor(child, done);
  return done;
}
