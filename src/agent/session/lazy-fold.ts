import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { EventReader } from '../../ledger/event-reader.ts';
import type { EventType, SessionEvent } from '../../protocol/events/events.ts';

interface Kind<Fold> {
  new (): Fold;
  /** When it is set, events of other types are not read. */
  types?: readonly EventType[];
}

/** A fold over a session's live branch. It reads the ledger only once it is asked for, and then keeps up. */
export class LazyFold<Fold extends { add(event: SessionEvent): void }> {
  readonly #kind: Kind<Fold>;
  readonly #reader: EventReader;
  #fold: Fold;
  /** The last event that is in the fold. */
  #through = 0;
  /** The session's last event. */
  #end: number;

  constructor(kind: Kind<Fold>, reader: EventReader, end: number) {
    this.#kind = kind;
    this.#reader = reader;
    this.#fold = new kind();
    this.#end = end;
  }

  /** It blocks for as long as the reading takes, so `load` a fold that may be big first. */
  get value(): Fold {
    while (this.#readPage());
    return this.#fold;
  }

  async load(): Promise<Fold> {
    while (this.#readPage()) await yieldToOthers();
    return this.#fold;
  }

  add(event: SessionEvent): void {
    const upToDate = this.#through === this.#end;
    this.#end = event.seq;
    if (event.type === 'session.rewound') this.forget();
    else if (upToDate) {
      this.#fold.add(event);
      this.#through = event.seq;
    }
  }

  forget(): void {
    this.#fold = new this.#kind();
    this.#through = 0;
  }

  #readPage(): boolean {
    if (this.#through === this.#end) return false;
    const [page = []] = this.#reader.branch({ types: this.#kind.types, after: this.#through }, this.#end);
    for (const event of page) this.#fold.add(event);
    this.#through = page.at(-1)?.seq ?? this.#end;
    return true;
  }
}
