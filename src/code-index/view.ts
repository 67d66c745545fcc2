// What one checkout has in the store, held in memory for searches.
import type { Store, StoredChunk } from './store.ts';

export interface IndexedFile {
  version: number;
  path: string;
  chunks: StoredChunk[];
}

export class View {
  #files = new Map<number, IndexedFile>();
  #revision?: string;

  constructor(
    private readonly store: Store,
    private readonly checkout: number,
  ) {}

  /** By version, the newest first. A version never changes, so only the new ones are loaded. */
  get files(): Map<number, IndexedFile> {
    const { revision } = this.store;
    if (revision === this.#revision) return this.#files;
    const versions = this.store.versions(this.checkout).sort(([a], [b]) => b - a);
    this.#files = new Map(
      versions.map(([version, path]) => [
        version,
        this.#files.get(version) ?? { version, path, chunks: this.store.chunks(version) },
      ]),
    );
    this.#revision = revision;
    return this.#files;
  }
}
