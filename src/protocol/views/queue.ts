import type { EventOf } from '../events/events.ts';

type Input = EventOf<'input.queued'>;

/** The messages that may be sent now. One that is being edited waits, and so do those that are queued to follow it. */
export function dueInputs(queue: Input[]): Input[] {
  const firstHeld = queue.findIndex(({ held }) => held);
  if (firstHeld < 0) return queue;
  return queue.filter(({ held, delivery }, index) => !held && (index < firstHeld || delivery === 'interject'));
}
