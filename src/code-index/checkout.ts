// One folder in the worker: it indexes words first and vectors after, and answers searches in between.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from '../ledger/file-lock.ts';
import { expectFolder } from '../platform/paths.ts';
import type { CodeHit, CodeSearch, IndexStatus } from '../protocol/code-index.ts';
import { FileSync } from './file-sync.ts';
import { safeChunks } from './guards.ts';
import type { Bounds } from './listing.ts';
import type { Model } from './model.ts';
import { type Found, rank } from './query.ts';
import { queryPassage } from './ranking/query.ts';
import type { Place, Setup } from './setup.ts';
import type { Store } from './store.ts';
import { packed, type Vectors } from './vectors.ts';
import { type IndexedFile, View } from './view.ts';

/** Changes that come together are indexed together. */
const settleMs = 100;
/** The engine's rules are asked for this often, and at every sixth time the folder is scanned. */
const tickMs = 5000;
/** Searches wait this long for a large batch of files, counted from when it was found, and always for a small one. */
const patienceMs = 4000;
const smallBatch = 200;
/** A search waits up to a second for this few vectors, such as those of a file that was just saved. */
const fewVectors = 64;
/**
 * The guards are renewed before each round of passages, so for an endpoint a round is one request. A model on this
 * computer holds its process while it works, so it gets few passages at a time.
 */
const sizes = { onnx: { round: 64, batch: 2 }, endpoint: { round: 32, batch: 32 } };

export interface Question {
  query: string;
  limit: number;
  /** The path of the file or folder to search in, or `.`. */
  within: string;
  except?: string[];
}

export interface CheckoutHost {
  store: Store;
  vectors: Vectors;
  model: Model;
  bounds: Bounds;
  setup(): Promise<Setup>;
  /** Hears of an error in the background. */
  failed(error: unknown): void;
}

export class Checkout {
  readonly #closed = new AbortController();
  readonly #id: number;
  readonly #sync: FileSync;
  readonly #view: View;
  #ticker?: NodeJS.Timeout;
  #timer?: NodeJS.Timeout;
  #lookMs = 0;
  #failure: unknown;
  #batchSince?: number;
  #reading?: Promise<void>;
  #embedding?: Promise<void>;
  /** The versions that the model failed on go last, so that one cannot hold up the rest. */
  readonly #refused = new Set<number>();

  constructor(
    private readonly place: Place,
    private readonly host: CheckoutHost,
  ) {
    const { store, bounds } = host;
    this.#id = store.openCheckout(place.root);
    this.#view = new View(store, this.#id);
    this.#sync = new FileSync(place, store, this.#id, {
      bounds,
      signal: this.#closed.signal,
      setup: () => this.#setup(),
      changed: () => this.#soon(),
    });
  }

  get isBusy(): boolean {
    return Boolean(this.#reading ?? this.#embedding);
  }

  /** False once the file has been replaced, or this checkout has been dropped from it. */
  get isCurrent(): boolean {
    return !this.#closed.signal.aborted && this.host.store.isCurrent && Boolean(this.host.store.checkout(this.#id));
  }

  close(): void {
    this.#closed.abort();
    clearInterval(this.#ticker);
    clearTimeout(this.#timer);
  }

  /** Looks for changes, and goes on with them in the background. */
  async start({ surely = false } = {}): Promise<void> {
    expectFolder(this.place.root);
    let ticks = 0;
    this.#ticker ??= setInterval(() => this.#sync.note(++ticks % 6 === 0 ? undefined : []), tickMs);
    const began = performance.now();
    await this.#sync.look({ surely });
    this.#lookMs = performance.now() - began;
    if (this.#sync.waiting > 0) this.#batchSince ??= Date.now();
    this.#reading ??= this.#inBackground(this.#read());
  }

  /** Resolves when there is nothing left to do that can be done. */
  async build(): Promise<IndexStatus> {
    this.host.model.tryAgain();
    this.#failure = undefined;
    this.#sync.note();
    await this.start();
    do await this.#sync.readSome();
    while (this.#sync.waiting > 0);
    while (this.isBusy) await (this.#reading ?? this.#embedding);
    this.#closed.signal.throwIfAborted();
    if (this.#failure) throw this.#failure;
    return this.status();
  }

  async search(question: Question): Promise<CodeSearch> {
    const { model } = this.host;
    await model.ahead(this.#catchUp());
    const { chunks, embedded } = this.#counts();
    if (model.isUsable && chunks > embedded && chunks - embedded <= fewVectors)
      await Promise.race([this.#startEmbedding(), sleep(1000)]);
    return model.ahead(this.#answer(question));
  }

  async status(): Promise<IndexStatus> {
    const { embedder, modelProblem = this.host.model.problem } = await this.#setup();
    return this.#status(embedder, modelProblem);
  }

  paths(): string[] {
    return [...this.#view.files.values()].map((file) => file.path);
  }

  #status(embedder: Setup['embedder'], modelProblem?: string): IndexStatus {
    const { waiting, bounded } = this.#sync;
    const counts = this.#counts();
    const isEmbedding = this.isBusy && this.host.model.isUsable && counts.embedded < counts.chunks;
    const working = waiting > 0 ? 'words' : isEmbedding ? 'meaning' : undefined;
    return { working, ...counts, waiting, hasModel: Boolean(embedder ?? modelProblem), modelProblem, bounded };
  }

  async #setup(): Promise<Setup> {
    const setup = await this.host.setup().catch((error) => {
      // Nothing more is embedded while the rules cannot be read.
      this.host.model.use(undefined);
      throw error;
    });
    this.#closed.signal.throwIfAborted();
    this.host.model.use(setup.embedder);
    return setup;
  }

  #counts() {
    const { vectors, model } = this.host;
    const { files } = this.#view;
    vectors.refresh(model.spec?.id);
    const counts = { files: files.size, chunks: 0, embedded: 0 };
    for (const { chunks } of files.values()) {
      counts.chunks += chunks.length;
      for (const { passage } of chunks) if (vectors.has(passage)) counts.embedded++;
    }
    return counts;
  }

  async #catchUp(): Promise<void> {
    await this.start({ surely: true });
    const isPatient = () => this.#sync.waiting <= smallBatch || Date.now() < (this.#batchSince ?? 0) + patienceMs;
    do await this.#sync.readSome();
    while (this.#sync.waiting > 0 && isPatient());
  }

  async #answer(question: Question): Promise<CodeSearch> {
    const { query, within, except } = question;
    const { store, vectors, model } = this.host;
    vectors.refresh(model.spec?.id);
    const embedded = vectors.dimensions > 0 ? await model.embedQuery(queryPassage(query)) : undefined;
    if (embedded && embedded.length !== vectors.dimensions && model.spec)
      store.addVectors({ id: model.spec.id, dimensions: embedded.length }, []);
    const excepted = new Set(except);
    const isWanted = (name: string) =>
      (within === '.' || name === within || name.startsWith(`${within}/`)) && !excepted.has(name);
    for (let tries = 3; ; tries--) {
      vectors.refresh(model.spec?.id);
      const vector = embedded?.length === vectors.dimensions ? embedded : undefined;
      const all = this.#view.files;
      const files = within === '.' && !except ? all : new Map([...all].filter(([, file]) => isWanted(file.path)));
      const { hits, stale } = this.#hitsIn(files, question, vector);
      if (stale.length > 0) this.#sync.note(stale);
      if (stale.length === 0 || tries === 1) {
        const { embedder, modelProblem = model.problem } = this.#sync.setup;
        const status = this.#status(embedder, modelProblem);
        return { hits, by: vector && status.embedded > 0 ? 'meaning' : 'words', status };
      }
      await this.#catchUp();
    }
  }

  /** Takes the text from the files. A file that is no longer as it was indexed gives no hit, and is stale. */
  #hitsIn(files: Map<number, IndexedFile>, { query, limit }: Question, vector?: Float32Array) {
    const lines = new Map<string, string[] | undefined>();
    const textOf = (chunk: Found) => {
      if (!lines.has(chunk.path)) lines.set(chunk.path, this.#textOf(chunk)?.split(/\r?\n/));
      const own = lines.get(chunk.path)?.slice(chunk.line - 1, chunk.endLine);
      return own?.join('\n');
    };
    const hits: CodeHit[] = [];
    for (const chunk of rank({ ...this.host, files, textOf }, query, vector)) {
      if (hits.length >= limit) break;
      const { line, endLine, name } = chunk;
      const text = textOf(chunk);
      if (text) hits.push({ path: chunk.path, line, endLine, text, ...(name && { name }) });
    }
    return { hits, stale: [...lines.keys()].filter((name) => !lines.get(name)) };
  }

  #textOf(file: Pick<IndexedFile, 'path' | 'version'>): string | undefined {
    const source = this.#sync.guards?.read(file.path);
    return source?.hash && this.host.store.versionOf(source.hash) === file.version ? source.text : undefined;
  }

  /** A build that writes without end must not keep the worker scanning, so it rests for longer than a scan took. */
  #soon(): void {
    if (this.#closed.signal.aborted) return;
    this.#timer ??= setTimeout(
      () => {
        this.#timer = undefined;
        void this.#inBackground(this.start());
      },
      Math.max(settleMs, 2 * this.#lookMs),
    );
  }

  #inBackground(work: Promise<void>): Promise<void> {
    return work.catch((error) => {
      if (this.#closed.signal.aborted) return;
      this.#failure = error;
      this.host.failed(error);
    });
  }

  async #read(): Promise<void> {
    try {
      if (this.#sync.waiting > smallBatch) this.host.store.tidy();
      do {
        await this.#sync.readSome();
        if (this.#sync.waiting > 0) continue;
        this.#batchSince = undefined;
        if (this.host.model.isUsable) void this.#startEmbedding();
      } while (!this.#sync.isDone);
    } finally {
      this.#reading = undefined;
    }
  }

  #startEmbedding(): Promise<void> {
    this.#embedding ??= this.#inBackground(this.#embed()).finally(() => (this.#embedding = undefined));
    return this.#embedding;
  }

  /** One process embeds for an index at a time, so that no passage is embedded twice. */
  async #embed(): Promise<void> {
    const { model, store } = this.host;
    const { signal } = this.#closed;
    while (model.isUsable && !this.#unembedded().next().done) {
      const isBehind = this.#sync.waiting > 0;
      const release = isBehind ? undefined : tryLock(this.place.home, `embed-${path.parse(store.file).name}`);
      if (!(release && (await this.#embedSome().finally(release)))) await sleep(settleMs, undefined, { signal });
      signal.throwIfAborted();
    }
  }

  *#unembedded(): Generator<IndexedFile> {
    const { vectors, model } = this.host;
    vectors.refresh(model.spec?.id);
    const { files } = this.#view;
    const isLacking = (file?: IndexedFile): file is IndexedFile =>
      Boolean(file?.chunks.some(({ passage }) => !vectors.has(passage)));
    for (const file of files.values()) if (!this.#refused.has(file.version) && isLacking(file)) yield file;
    yield* [...this.#refused].map((version) => files.get(version)).filter(isLacking);
  }

  /** The index holds no text, so the passages are cut from the files again. Resolves to whether any was embedded. */
  async #embedSome(): Promise<boolean> {
    const { model, store, vectors } = this.host;
    // No code leaves once the user has denied or ignored it, or has switched the endpoint off.
    await this.start();
    await this.#sync.readSome();
    const { spec } = model;
    if (!spec || this.#sync.waiting > 0) return false;
    const { round, batch: batchSize } = sizes[spec.kind];
    const wanted = new Map<number, { text: string; version: number }>();
    for (const file of this.#unembedded()) {
      if (wanted.size >= round) break;
      const text = this.#textOf(file);
      if (text === undefined) this.#sync.note([file.path]);
      const chunks = text === undefined ? [] : await safeChunks(file.path, text);
      for (const [place, { passage }] of file.chunks.entries()) {
        const chunk = chunks[place];
        if (chunk && !vectors.has(passage) && wanted.size < round)
          wanted.set(passage, { text: chunk.passage, version: file.version });
      }
    }
    // Texts of like length need the least padding.
    const queue = [...wanted].sort(([, a], [, b]) => a.text.length - b.text.length);
    while (queue.length > 0) {
      const batch = queue.splice(0, batchSize);
      const texts = batch.map(([, { text }]) => text);
      const made = await model.embedPassages(spec, texts, wanted.size === round);
      this.#closed.signal.throwIfAborted();
      if (!made) {
        for (const [, { version }] of batch) this.#refused.add(version);
        return false;
      }
      const rows = made.map((vector, place) => ({ passage: batch[place]?.[0] ?? 0, ...packed(vector) }));
      store.addVectors({ id: spec.id, dimensions: made[0]?.length ?? 0 }, rows);
    }
    return wanted.size > 0;
  }
}
