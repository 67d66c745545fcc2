import type { Item, Timed } from './formats/format.ts';

/** In items: how far a result may lie from its call. */
const reach = 100;

const callIds = (item: Item) =>
  item.type === 'reply' ? item.parts.flatMap((part) => (part.type === 'call' ? part.id : [])) : [];

/** Puts each result straight after the reply that called for it, whether the log has it earlier or later. */
export class Pairing {
  #step?: string;
  /** The step's calls that have no result yet. */
  readonly #open = new Set<string>();
  /** Later items, held back until those results arrive. */
  readonly #held: Required<Timed>[] = [];
  /** Results whose calls have not been seen. Ids may repeat, so one is used only if its call gets no other. */
  readonly #early = new Map<string, Required<Timed>>();

  *add(entry: Required<Timed>): Generator<Required<Timed>> {
    const { item } = entry;
    if (item.type === 'result') yield* this.#result(item.id, entry);
    else if (this.#waits(item)) {
      this.#held.push(entry);
      if (this.#held.length > reach || callIds(item).some((id) => this.#open.has(id))) yield* this.#release();
    } else {
      if (item.type === 'reply') this.#step = item.step;
      for (const id of callIds(item)) this.#open.add(id);
      yield entry;
    }
  }

  *finish(): Generator<Required<Timed>> {
    while (this.#open.size > 0) yield* this.#release();
  }

  #waits(item: Item): boolean {
    if (this.#open.size === 0) return false;
    const ofStep = item.type === 'reply' ? item.step === this.#step : item.type === 'usage' || item.type === 'mark';
    return this.#held.length > 0 || !ofStep;
  }

  *#result(id: string, entry: Required<Timed>): Generator<Required<Timed>> {
    if (this.#open.delete(id)) {
      yield entry;
      if (this.#open.size === 0) yield* this.#release();
    } else if (this.#held.some(({ item }) => callIds(item).includes(id))) this.#held.push(entry);
    else {
      this.#early.set(id, entry);
      const [oldest = ''] = this.#early.keys();
      if (this.#early.size > reach) this.#early.delete(oldest);
    }
  }

  *#release(): Generator<Required<Timed>> {
    for (const id of this.#open) {
      const early = this.#early.get(id);
      this.#early.delete(id);
      if (early) yield early;
    }
    this.#open.clear();
    for (const entry of this.#held.splice(0)) yield* this.add(entry);
  }
}
