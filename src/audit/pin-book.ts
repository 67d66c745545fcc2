import { Preserved } from '../context/preserved.ts';
import type { EventOf, SessionEvent } from '../protocol/events/events.ts';
import type { Pin } from '../protocol/events/summary.ts';

export interface HeldPin extends Pin {
  /** What the user has written since, in this turn. It may ask for the very thing that the pin forbids. */
  laterMessages: string[];
}

const isPreserved = (event: SessionEvent): event is EventOf<(typeof Preserved.types)[number]> =>
  (Preserved.types as readonly string[]).includes(event.type);

/** The pins that hold at a point of a session. */
export class PinBook {
  static readonly types = [...Preserved.types, 'turn.started'] as const;

  readonly #preserved = new Preserved();
  readonly #laterMessages = new Map<string, string[]>();

  get pins(): HeldPin[] {
    const pins = [...this.#preserved.pins.values()];
    return pins.map((pin) => ({ ...pin, laterMessages: this.#laterMessages.get(pin.text) ?? [] }));
  }

  /** Returns whether the event may have changed the pins. */
  add(event: SessionEvent): boolean {
    if (event.type === 'turn.started') this.#laterMessages.clear();
    if (!isPreserved(event)) return event.type === 'turn.started';
    const { pins } = this;
    const { words } = this.#preserved;
    const known = words.length;
    this.#preserved.add(event);
    for (const said of words.slice(known).filter(({ byAgent }) => !byAgent)) {
      for (const { text, laterMessages } of pins) this.#laterMessages.set(text, [...laterMessages, said.text]);
    }
    return true;
  }
}
