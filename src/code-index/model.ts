// The worker's embedder, which all its checkouts share, and what is wrong with it.
import { setImmediate as pause } from 'node:timers/promises';
import type { Embedder, EmbedderSpec, TextRole } from '../models/embeddings/embedder.ts';
import { openEmbedder } from '../models/embeddings/open.ts';
import { reportProblem } from '../platform/app-log.ts';
import { ignoreFailure, unlessAborted } from '../platform/workers.ts';
import { BulkEmbedding } from './bulk-embedding.ts';

/** A model that has failed is left alone for this long, so that searches do not wait for it. */
const restMs = 30_000;
const endpointPatienceMs = 5000;

export class Model {
  /** Why the last use failed. */
  problem?: string;
  #failedAt = 0;
  #spec?: EmbedderSpec;
  #opened?: Promise<Embedder>;
  #replaced = new AbortController();
  readonly #bulk = new BulkEmbedding();
  readonly #searches = new Set<Promise<unknown>>();

  get spec(): EmbedderSpec | undefined {
    return this.#spec;
  }

  get isUsable(): boolean {
    return this.#spec !== undefined && Date.now() - this.#failedAt > restMs;
  }

  use(spec: EmbedderSpec | undefined): void {
    if (JSON.stringify(spec) === JSON.stringify(this.#spec)) return;
    this.#replaced.abort();
    this.#replaced = new AbortController();
    this.#bulk.end();
    if (this.#opened) ignoreFailure(this.#opened.then((embedder) => embedder.close()));
    [this.#spec, this.#opened] = [spec, undefined];
    this.tryAgain();
  }

  tryAgain(): void {
    [this.problem, this.#failedAt] = [undefined, 0];
  }

  /** Keeps passages from being embedded until the search is over. */
  async ahead<Result>(search: Promise<Result>): Promise<Result> {
    this.#searches.add(search);
    return search.finally(() => this.#searches.delete(search));
  }

  /** Undefined when the model cannot answer now. */
  async embedQuery(text: string): Promise<Float32Array | undefined> {
    const embedding = this.#embed([text], 'query');
    if (this.#spec?.kind !== 'endpoint') return (await embedding)?.[0];
    const patience = AbortSignal.timeout(endpointPatienceMs);
    const vectors = await unlessAborted(embedding, patience);
    if (!vectors && patience.aborted) this.#fail('The embeddings endpoint did not answer within five seconds.');
    return vectors?.[0];
  }

  /** Undefined when the model has failed, or has been replaced. */
  async embedPassages(spec: EmbedderSpec, texts: string[], areMany: boolean): Promise<Float32Array[] | undefined> {
    await pause();
    await Promise.allSettled(this.#searches);
    return spec === this.#spec ? this.#embed(texts, 'passage', areMany && spec.kind === 'onnx') : undefined;
  }

  async #embed(texts: string[], role: TextRole, inBulk = false): Promise<Float32Array[] | undefined> {
    if (!this.#spec || !this.isUsable) return undefined;
    const { signal } = this.#replaced;
    try {
      const vectors = inBulk
        ? await this.#bulk.embed(this.#spec, texts)
        : await (await this.#open(this.#spec, signal)).embed(texts, role, signal);
      if (signal.aborted) return undefined;
      this.tryAgain();
      return vectors;
    } catch (error) {
      if (!signal.aborted) this.#fail(reportProblem('embedding code', error).message);
      return undefined;
    }
  }

  #open(spec: EmbedderSpec, signal: AbortSignal): Promise<Embedder> {
    this.#opened ??= openEmbedder(spec, signal).catch((error) => {
      if (!signal.aborted) this.#opened = undefined;
      throw error;
    });
    return this.#opened;
  }

  #fail(problem: string): void {
    [this.problem, this.#failedAt] = [problem, Date.now()];
  }
}
