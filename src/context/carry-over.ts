// What the user has done by hand to the pins and the summary is no part of the conversation, so it does not go back with it.
import { isDeepStrictEqual } from 'node:util';
import type { EventReader } from '../ledger/event-reader.ts';
import type { EventBody } from '../protocol/events/events.ts';
import type { Revision } from '../protocol/events/summary.ts';
import { Preserved } from './preserved.ts';

/** The events that restore it, after a rewind to the event `to` or in a fork that ends there. */
export function carryOver(now: Preserved, reader: EventReader, to: number): EventBody[] {
  const then = new Preserved();
  for (const page of reader.branch({ types: Preserved.types }, to)) for (const event of page) then.add(event);
  return [...pinsToSet(now, then), ...pinsToRemove(now, then), ...versions(now, then, to)];
}

/** A pin that only a message made goes with that message. */
function pinsToSet(now: Preserved, then: Preserved): EventBody[] {
  const stillSaid = (text: string) => then.words.some((said) => said.text.includes(text));
  return [...now.pins.values()]
    .filter(
      ({ text, source, rules }) => source === 'user' || rules.length > 0 || then.pins.has(text) || stillSaid(text),
    )
    .filter((pin) => !isDeepStrictEqual(pin, then.pins.get(pin.text)))
    .map((pin) => ({ type: 'pin.set', ...pin }));
}

const pinsToRemove = (now: Preserved, then: Preserved): EventBody[] =>
  [...now.unpinned]
    .filter((text) => !now.pins.has(text) && (then.pins.has(text) || !then.unpinned.has(text)))
    .map((text) => ({ type: 'pin.removed', text }));

function versions(now: Preserved, then: Preserved, to: number): EventBody[] {
  const isLost = ({ at, text }: Revision) => !then.revisions.some((other) => other.at === at && other.text === text);
  // Whatever the last revision on that branch does not cover is still to be summarised.
  const covered = then.revisions.at(-1)?.through ?? 0;
  return now.revisions
    .filter((revision) => revision.author === 'user' && isLost(revision))
    .map(({ text, at, own, through, carried }) => ({
      type: 'summary.revised',
      text,
      author: 'user',
      cause: 'edit',
      through: covered,
      carried: { at, own, ahead: through > to || carried?.ahead === true },
    }));
}
