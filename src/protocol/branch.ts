import type { SessionEvent } from './events.ts';

/**
 * The events that still count after every rewind. A rewind goes back to how things stood after event `to`, so a
 * rewind to the event just before an earlier rewind undoes that one. The rewinds on the branch are kept in it.
 */
export function liveBranch(events: SessionEvent[]): SessionEvent[] {
  const branch: SessionEvent[] = [];
  let last = Number.POSITIVE_INFINITY;
  for (const event of events.toReversed()) {
    if (event.seq > last) continue;
    branch.push(event);
    if (event.type === 'session.rewound') last = event.to;
  }
  return branch.reverse();
}
