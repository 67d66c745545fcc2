import { Preserved } from '../context/preserved.ts';
import { type EventReader, withoutBlocking } from '../ledger/event-reader.ts';
import type { EventOf, SessionEvent } from '../protocol/events/events.ts';
import type { Pin } from '../protocol/events/summary.ts';
import { Waivers } from './pins/waivers.ts';

const isPreserved = (event: SessionEvent): event is EventOf<(typeof Preserved.types)[number]> =>
  (Preserved.types as readonly string[]).includes(event.type);

/** The pins at a point of a session, and what the user has let through in that turn. */
export class PinBook {
  static readonly types = [...Preserved.types, 'turn.started'] as const;

  waivers = new Waivers();
  readonly #preserved = new Preserved();

  get pins(): Pin[] {
    return this.#preserved.guarding;
  }

  /** Returns whether the event may have changed the pins. */
  add(event: SessionEvent): boolean {
    if (event.type === 'turn.started') this.waivers = new Waivers();
    if (!isPreserved(event)) return event.type === 'turn.started';
    this.#preserved.add(event);
    this.waivers.add(event);
    return true;
  }
}

export async function pinsUpTo(reader: EventReader, counts: (event: SessionEvent) => boolean): Promise<PinBook> {
  const pins = new PinBook();
  for await (const event of withoutBlocking(reader.branch({ types: PinBook.types }))) {
    if (!counts(event)) break;
    pins.add(event);
  }
  return pins;
}
