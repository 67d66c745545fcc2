// When the user steps into a sub-agent, its parent hears of that, and gets a report on any more work that it is given.
import { pinsIn } from '../../context/constraints.ts';
import { note } from '../../context/notes.ts';
import { reportProblem } from '../../platform/app-log.ts';
import type { EventBody, EventOf } from '../../protocol/events/events.ts';
import { ifPossible } from '../../protocol/problem.ts';
import { rootOf } from '../session/lineage.ts';
import type { SessionHandle } from '../session/scope.ts';
import { leaveReport } from './delegation.ts';
import { joined, reportOf, resultOf } from './report.ts';

/** Tells a sub-agent's parent, at its next step, what the user did there. A constraint is pinned for the whole tree. */
export function tellParent(child: SessionHandle, act: 'wrote' | 'rejected' | 'stopped', text = ''): void {
  if (!child.parent) return;
  const values = { id: child.log.id, title: child.log.state.title, [act]: true, text };
  child.parent.log.append({ ...note('stepped-in', values), type: 'note.queued' });
  const root = rootOf(child).log;
  const fresh = pinsIn(text).filter((quote) => !root.preserved.pins.has(quote));
  root.append(...fresh.map((quote): EventBody => ({ type: 'pin.set', text: quote, source: 'auto', rules: [] })));
}

/** A message counts once it is delivered, since until then the user can change or remove it. */
export function reportMessages(child: SessionHandle): void {
  child.log.on('events', (events) => {
    for (const event of events) {
      if (child.busy && event.type === 'user.message' && !event.byAgent) tellParent(child, 'wrote', event.text);
    }
  });
}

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
