import type { SessionLog } from '../../agent/session/session-log.ts';
import type { SessionEvent } from '../../protocol/events/events.ts';
import { beginsStep, type Page, pageSize } from '../../protocol/views/transcript-pages.ts';

function* eventsOf(pages: Iterable<SessionEvent[]>) {
  for (const page of pages) yield* page;
}

/** Reads the steps after the event `after`, else those before the event `before`, else the last ones. */
export function readPage({ reader, state }: SessionLog, { before, after }: { before?: number; after?: number }): Page {
  const newestFirst = after === undefined;
  const through = before === undefined ? state.seq : before - 1;
  const events: SessionEvent[] = [];
  let characters = 0;
  let more = false;
  for (const event of eventsOf(reader.branch({ after, through, newestFirst }, state.seq))) {
    const edge = newestFirst ? events.at(-1) : event;
    const full = events.length >= pageSize.events || characters >= pageSize.characters;
    more = full && edge !== undefined && beginsStep(edge);
    if (more) break;
    events.push(event);
    characters += JSON.stringify(event).length;
  }
  if (newestFirst) events.reverse();
  const epoch = reader.last('epoch.started', (events[0]?.seq ?? through) - 1);
  return {
    events,
    speaker: epoch && { model: epoch.model, dialect: epoch.dialect },
    reversals: [...reader.pages({ types: ['files.reverted', 'rewind.made'], through: state.seq })].flat(),
    earlier: newestFirst ? more : after > 0,
    later: newestFirst ? through < state.seq : more,
  };
}
