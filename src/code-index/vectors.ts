// The store's vectors in memory, at one byte a dimension. A full scan here is about as fast as sqlite-vec's, and
// one of the signs is several times faster.
import type { Store } from './store.ts';

export function packed(vector: Float32Array): { scale: number; bytes: Uint8Array } {
  const scale = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 127 || 1;
  return { scale, bytes: new Uint8Array(Int8Array.from(vector, (value) => Math.round(value / scale)).buffer) };
}

/** The same array if it has room, or else a longer copy. */
function withRoom<Cells extends Int8Array | Uint8Array | Int32Array>(cells: Cells, length: number): Cells {
  if (cells.length >= length) return cells;
  const longer = new (cells.constructor as new (length: number) => Cells)(Math.ceil(length * 1.5) + 65_536);
  longer.set(cells);
  return longer;
}

export class Vectors {
  dimensions = 0;
  #model?: string;
  /** The id of the last vector that was loaded. Ids only grow. */
  #last = 0;
  /** By passage, its row counted from 1. */
  #rows = new Int32Array();
  #scales: number[] = [];
  #cells = new Int8Array();
  /** A bit for each cell of the first `#signed` rows, which says whether it is above the mean of its dimension. */
  #signs = new Uint8Array();
  #signed = 0;
  #mean = new Float32Array();
  #meanOf = 0;

  constructor(private readonly store: Store) {}

  /** Loads what is new. It holds nothing while the store's vectors are another model's. */
  refresh(model: string | undefined): void {
    const stored = this.store.model();
    const dimensions = stored && stored.id === model ? stored.dimensions : 0;
    if (model !== this.#model || dimensions !== this.dimensions) {
      [this.#model, this.dimensions, this.#scales] = [model, dimensions, []];
      this.#last = this.#meanOf = 0;
      this.#rows.fill(0);
    }
    if (dimensions === 0) return;
    for (const [id, passage, scale, bytes] of this.store.vectorsAfter(this.#last)) {
      const rows = this.#scales.push(scale);
      this.#cells = withRoom(this.#cells, rows * dimensions);
      this.#cells.set(bytes, (rows - 1) * dimensions);
      this.#rows = withRoom(this.#rows, passage + 1);
      this.#rows[passage] = rows;
      this.#last = id;
    }
  }

  has(passage: number): boolean {
    return Boolean(this.#rows[passage]);
  }

  cosine(query: Float32Array, passage: number): number | undefined {
    const row = (this.#rows[passage] ?? 0) - 1;
    return row < 0 ? undefined : dot(query, this.#cells, row * query.length) * (this.#scales[row] as number);
  }

  /** Gives scores that rank roughly as the cosines do. They come from the signs alone, eight dimensions at a step. */
  estimator(query: Float32Array): (passage: number) => number {
    const width = Math.ceil(this.dimensions / 8);
    const signs = this.#sign(width);
    const sums = new Float32Array(width * 256);
    for (let cell = 0; cell < sums.length; cell++)
      for (let bit = 0; bit < 8; bit++)
        if (cell & (1 << bit)) sums[cell] = (sums[cell] as number) + (query[(cell >> 8) * 8 + bit] ?? 0);
    const scores = new Float32Array(this.#signed + 1).fill(Number.NEGATIVE_INFINITY);
    for (let row = 0, at = 0; row < scores.length - 1; row++) {
      let score = 0;
      for (let byte = 0; byte < width; byte++) score += sums[(byte << 8) + (signs[at++] as number)] as number;
      scores[row + 1] = score;
    }
    const rows = this.#rows;
    return (passage) => scores[rows[passage] ?? 0] as number;
  }

  #sign(width: number): Uint8Array {
    const { dimensions } = this;
    const [cells, scales] = [this.#cells, this.#scales];
    // Some models' vectors all lean one way, and their own signs would tell little apart.
    if (scales.length > 2 * this.#meanOf) {
      const step = Math.ceil(scales.length / 2000);
      this.#mean = Float32Array.from({ length: dimensions }, (_, i) => {
        let sum = 0;
        for (let row = 0; row < scales.length; row += step)
          sum += (cells[row * dimensions + i] as number) * (scales[row] as number);
        return sum / Math.ceil(scales.length / step);
      });
      [this.#meanOf, this.#signed] = [scales.length, 0];
    }
    const mean = this.#mean;
    const signs = withRoom(this.#signs, scales.length * width).fill(0, this.#signed * width);
    for (let row = this.#signed; row < scales.length; row++) {
      const scale = scales[row] as number;
      for (let i = 0, at = row * dimensions; i < dimensions; i++, at++) {
        const place = row * width + (i >> 3);
        signs[place] =
          (signs[place] as number) | (Number((cells[at] as number) * scale > (mean[i] as number)) << (i & 7));
      }
    }
    [this.#signs, this.#signed] = [signs, scales.length];
    return signs;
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
