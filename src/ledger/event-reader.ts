import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type Database from 'better-sqlite3';
import type { EventOf, EventType, SessionEvent } from '../protocol/events/events.ts';
import { branchSpans } from '../protocol/views/branch.ts';
import { frequentTypes, isRare } from './database.ts';
import { parseStored } from './faults.ts';

interface EventRow {
  seq: number;
  at: number;
  type: string;
  body: string;
}

interface Selection<Type extends EventType> {
  after?: number;
  through?: number;
  /** With none, also events of types that this version does not know. Every fold skips those. */
  types?: readonly Type[];
  newestFirst?: boolean;
}

/** A page ends at either limit, so that reading one takes a few milliseconds. */
const largestPage = { events: 200, characters: 1_000_000 };
const end = Number.MAX_SAFE_INTEGER;

/** Yields the events of these pages, and lets other work run between pages. */
export async function* withoutBlocking<Event>(pages: Iterable<Event[]>): AsyncGenerator<Event> {
  let first = true;
  for (const page of pages) {
    if (!first) await yieldToOthers();
    first = false;
    yield* page;
  }
}

/** Reads a session a page at a time. No read stays open between pages, which would keep the WAL from shrinking. */
export class EventReader {
  readonly #sessionId: string;
  readonly #prepare: (source: string) => Database.Statement<unknown[], EventRow>;

  constructor(sessionId: string, prepare: (source: string) => Database.Statement<unknown[], EventRow>) {
    this.#sessionId = sessionId;
    this.#prepare = prepare;
  }

  /** Includes rewound events. No page is empty. */
  *pages<Type extends EventType>(selection: Selection<Type>): Generator<EventOf<Type>[]> {
    let { after = 0, through = end } = selection;
    while (true) {
      const page = this.#page({ ...selection, after, through }) as EventOf<Type>[];
      const last = page.at(-1);
      if (!last) return;
      yield page;
      if (selection.newestFirst) through = last.seq - 1;
      else after = last.seq;
    }
  }

  /** Leaves out the events that had been rewound by the event `asOf`. */
  *branch<Type extends EventType>(selection: Selection<Type>, asOf = end): Generator<EventOf<Type>[]> {
    const { after = 0, through = end } = selection;
    const spans = branchSpans([...this.pages({ types: ['session.rewound'] })].flat(), asOf);
    for (const span of selection.newestFirst ? spans.reverse() : spans) {
      yield* this.pages({ ...selection, after: Math.max(after, span.after), through: Math.min(through, span.through) });
    }
  }

  at(seq: number): SessionEvent | undefined {
    const [page] = this.pages({ after: seq - 1, through: seq });
    return page?.[0];
  }

  /** The last event of this type on the branch, up to the event `through`. */
  last<Type extends EventType>(type: Type, through?: number): EventOf<Type> | undefined {
    const [page] = this.branch({ types: [type], through, newestFirst: true });
    return page?.[0];
  }

  #page({ after, through, types, newestFirst }: Selection<EventType>) {
    const sessionId = this.#sessionId;
    const rare = types?.every((type) => !frequentTypes.includes(type));
    const order = `ORDER BY seq ${newestFirst ? 'DESC' : 'ASC'} LIMIT ${largestPage.events}`;
    const where = `session_id = @sessionId AND seq > @after AND seq <= @through
      ${types ? 'AND type IN (SELECT value FROM json_each(@types))' : ''}`;
    const statement = this.#prepare(
      rare
        ? `SELECT seq, at, type, body FROM events WHERE session_id = @sessionId AND seq IN
             (SELECT seq FROM events INDEXED BY rare_events WHERE ${where} AND ${isRare} ${order}) ${order}`
        : `SELECT seq, at, type, body FROM events WHERE ${where} ${order}`,
    );
    const rows = statement.iterate({ sessionId, after, through, types: JSON.stringify(types) });

    const page: unknown[] = [];
    let characters = 0;
    for (const { seq, at, type, body } of rows) {
      page.push({ type, sessionId, seq, at, ...parseStored<object>(statement.database, body) });
      characters += body.length;
      if (characters > largestPage.characters) break;
    }
    return page;
  }
}
