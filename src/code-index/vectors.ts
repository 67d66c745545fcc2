// The store's vectors in memory, at one byte a dimension. Scanning them here is as fast as sqlite-vec's scan.
import type { Store } from './store.ts';

export function packed(vector: Float32Array): { scale: number; bytes: Uint8Array } {
  const scale = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 127 || 1;
  return { scale, bytes: new Uint8Array(Int8Array.from(vector, (value) => Math.round(value / scale)).buffer) };
}

export class Vectors {
  dimensions = 0;
  #model?: string;
  /** The id of the last vector that was loaded. Ids only grow. */
  #last = 0;
  readonly #rows = new Map<number, number>();
  #scales: number[] = [];
  #cells = new Int8Array();

  constructor(private readonly store: Store) {}

  /** Loads what is new. It holds nothing while the store's vectors are another model's. */
  refresh(model: string | undefined): void {
    const stored = this.store.model();
    const dimensions = stored && stored.id === model ? stored.dimensions : 0;
    if (model !== this.#model || dimensions !== this.dimensions) {
      [this.#model, this.dimensions, this.#last, this.#scales] = [model, dimensions, 0, []];
      this.#rows.clear();
    }
    if (dimensions === 0) return;
    for (const [id, passage, scale, bytes] of this.store.vectorsAfter(this.#last)) {
      const row = this.#scales.push(scale) - 1;
      if ((row + 1) * dimensions > this.#cells.length) {
        const larger = new Int8Array(Math.ceil((row + 1024) * 1.5) * dimensions);
        larger.set(this.#cells);
        this.#cells = larger;
      }
      this.#cells.set(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length), row * dimensions);
      this.#rows.set(passage, row);
      this.#last = id;
    }
  }

  has(passage: number): boolean {
    return this.#rows.has(passage);
  }

  cosine(query: Float32Array, passage: number): number | undefined {
    const row = this.#rows.get(passage);
    return row === undefined ? undefined : dot(query, this.#cells, row * query.length) * (this.#scales[row] as number);
  }
}

/** Four sums that do not wait for each other take half the time of one. */
function dot(query: Float32Array, cells: Int8Array, start: number): number {
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  let i = 0;
  for (; i + 3 < query.length; i += 4) {
    a += (query[i] as number) * (cells[start + i] as number);
    b += (query[i + 1] as number) * (cells[start + i + 1] as number);
    c += (query[i + 2] as number) * (cells[start + i + 2] as number);
    d += (query[i + 3] as number) * (cells[start + i + 3] as number);
  }
  for (; i < query.length; i++) a += (query[i] as number) * (cells[start + i] as number);
  return a + b + c + d;
}
