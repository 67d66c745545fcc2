// All that one project's worker holds: the store, the model, and a checkout for each folder that it was asked about.
import fs from 'node:fs';
import { reportProblem } from '../platform/app-log.ts';
import { Problem } from '../protocol/problem.ts';
import { Checkout } from './checkout.ts';
import { deleteIndexFiles, indexFileOf, unusedMs } from './index-file.ts';
import { usualBounds } from './listing.ts';
import { Model } from './model.ts';
import type { Place, Setup } from './setup.ts';
import { isDamage, isStoreFault, Store } from './store.ts';
import { Vectors } from './vectors.ts';

export class Indexer {
  readonly #model = new Model();
  readonly #checkouts = new Map<string, Checkout>();
  #open?: { store: Store; vectors: Vectors };

  constructor(
    private readonly setupOf: (root: string) => Promise<Setup>,
    private readonly bounds = usualBounds,
  ) {}

  get isBusy(): boolean {
    return [...this.#checkouts.values()].some(({ isBusy }) => isBusy);
  }

  /** If the file proves damaged, or is replaced meanwhile, the work is done once more on a new one. */
  async with<Result>(place: Place, work: (checkout: Checkout) => Promise<Result>, mayRepeat = true): Promise<Result> {
    let checkout: Checkout | undefined;
    try {
      checkout = this.#checkoutAt(place);
      return await work(checkout);
    } catch (error) {
      const wasClosed = checkout && checkout !== this.#checkouts.get(place.root);
      if (!wasClosed && isDamage(error)) this.close({ damaged: true });
      if (mayRepeat && (wasClosed || isDamage(error))) return this.with(place, work, false);
      if (!isStoreFault(error)) throw error;
      throw new Problem(
        'index.unavailable',
        `The code index ${indexFileOf(place.home, place.project)} cannot be used: ${error.message}. Check that its disk has room and can be written.`,
      );
    }
  }

  /** Finishes an erasure that is under way, if that can be done in `ms`. */
  scrub(ms: number): void {
    this.#open?.store.scrub(ms);
  }

  close({ damaged = false } = {}): void {
    for (const checkout of this.#checkouts.values()) checkout.close();
    this.#checkouts.clear();
    this.#open?.store.close({ damaged });
    this.#open = undefined;
  }

  #checkoutAt(place: Place): Checkout {
    const { root, home, project } = place;
    if (this.#open && !this.#open.store.isCurrent) this.close();
    if (!this.#open) {
      deleteIndexFiles(home, Date.now() - unusedMs);
      const store = new Store(indexFileOf(home, project));
      this.#open = { store, vectors: new Vectors(store) };
    }
    const { store } = this.#open;
    const known = this.#checkouts.get(root);
    if (known?.isCurrent) return known;
    known?.close();
    store.tidy();
    const checkout: Checkout = new Checkout(place, {
      ...this.#open,
      model: this.#model,
      bounds: this.bounds,
      setup: () => {
        // An index that the user has cleared is not made again until it is asked for.
        if (store === this.#open?.store && !store.isCurrent) this.close();
        return this.setupOf(root);
      },
      failed: (error) => {
        reportProblem('indexing code', error);
        if (isDamage(error)) this.close({ damaged: true });
        else if (!fs.existsSync(root)) this.forget(place);
      },
    });
    this.#checkouts.set(root, checkout);
    return checkout;
  }

  /** Erases what only this folder has. */
  forget({ root, home, project }: Place): void {
    this.#checkouts.get(root)?.close();
    this.#checkouts.delete(root);
    const store = this.#open?.store ?? new Store(indexFileOf(home, project));
    try {
      store.tidy(root);
      store.scrub(Number.POSITIVE_INFINITY);
    } finally {
      if (!this.#open) store.close();
    }
  }
}
