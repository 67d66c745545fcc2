// Which events still count after every rewind. A rewind goes back to how things stood after event `to`, so a rewind to
// the event just before an earlier rewind undoes that one. The rewinds on the branch are kept in it.
import type { EventOf, SessionEvent } from '../events/events.ts';

/** The stretches of sequence numbers that counted after the event `last`, in order. */
export function branchSpans(rewinds: EventOf<'session.rewound'>[], last: number): { after: number; through: number }[] {
  const spans = [];
  let through = last;
  for (const { seq, to } of rewinds.toReversed()) {
    if (seq > through) continue;
    spans.push({ after: seq - 1, through });
    through = to;
  }
  return [{ after: 0, through }, ...spans.reverse()];
}

/** `events` may leave out any type but `session.rewound`. */
export function liveBranch(events: SessionEvent[]): SessionEvent[] {
  const rewinds = events.filter((event) => event.type === 'session.rewound');
  const spans = branchSpans(rewinds, Number.POSITIVE_INFINITY);
  return events.filter(({ seq }) => spans.some(({ after, through }) => seq > after && seq <= through));
}
