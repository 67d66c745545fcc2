import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as pause, setTimeout as sleep } from 'node:timers/promises';
import type { EmbedderSpec } from '../models/embeddings/embedder.ts';
import { displayPath, expectFolder, resolvePath } from '../platform/paths.ts';
import { ignoreFailure } from '../platform/workers.ts';
import type { CodeSearch, IndexStatus } from '../protocol/code-index.ts';
import { describeProblem } from '../protocol/problem.ts';
import { indexFileOf } from './index-file.ts';
import type { IndexProcess } from './index-process.ts';
import type { Place, Setup } from './setup.ts';

export interface SearchOptions {
  /** The real path of a file or folder to search in. By default it is the whole workdir. */
  path?: string;
  limit?: number;
  /** Is asked about the real path of each hit, before the limit counts. The stored deny rules hold without it. */
  readable?: (file: string) => boolean;
  signal?: AbortSignal;
}

export interface BuildOptions {
  onProgress?: (status: IndexStatus) => void;
  signal?: AbortSignal;
}

interface Sources {
  /** The deny rules that every session has. While they cannot be read, nothing is indexed or answered. */
  deny(): string[] | Promise<string[]>;
  secretValues(): string[];
  embedder(): Promise<EmbedderSpec | undefined>;
}

const progressMs = 250;
/** A window that is opening has the computer to itself for this long. */
const openingMs = 3000;

/** One workdir's view of its repository's index. */
export class CodeIndex {
  readonly #place: Place;

  constructor(
    { root, project, home }: Place,
    private readonly worker: IndexProcess,
    private readonly sources: Sources,
  ) {
    this.#place = { root: resolvePath('/', root), project, home: resolvePath('/', home) };
    worker.setups.set(this.#place.root, async () => ({
      ...(await this.#model()),
      deny: await sources.deny(),
      values: sources.secretValues(),
    }));
  }

  /** Starts indexing if need be, waits a few seconds at most for the words, and answers from what there is. */
  async search(query: string, { path: target, limit = 10, readable, signal }: SearchOptions = {}): Promise<CodeSearch> {
    const { root } = this.#place;
    expectFolder(root);
    const within = displayPath(root, target ?? root);
    const ask = (except?: string[]) =>
      this.worker.ask((api) => api.search(this.#place, { query, limit, within, except }), signal);
    const isReadable = (name: string) => readable?.(path.join(root, name)) ?? true;
    const answer = await ask();
    if (answer.hits.every((hit) => isReadable(hit.path))) return answer;
    // Testing every file is slow, so it waits until a session's own rule has met a hit.
    const except: string[] = [];
    for (const [place, name] of (await this.worker.ask((api) => api.paths(this.#place), signal)).entries()) {
      if (place % 100 === 99) await pause(undefined, { signal });
      if (!isReadable(name)) except.push(name);
    }
    const narrowed = await ask(except);
    return { ...narrowed, hits: narrowed.hits.filter((hit) => isReadable(hit.path)) };
  }

  /** Resolves when every file is indexed, and embedded if there is a model. If the model fails, the status says so. */
  async build({ onProgress, signal }: BuildOptions = {}): Promise<IndexStatus> {
    expectFolder(this.#place.root);
    const ended = new AbortController();
    const report = async () => {
      while (onProgress) {
        await sleep(progressMs, undefined, { signal: ended.signal });
        const status = await this.worker.ask((api) => api.status(this.#place), ended.signal);
        if (status.working) onProgress(status);
      }
    };
    ignoreFailure(report());
    const status = await this.worker.ask((api) => api.build(this.#place), signal).finally(() => ended.abort());
    onProgress?.(status);
    return status;
  }

  /** Starts no indexing. */
  async status(): Promise<IndexStatus> {
    if (this.#exists) return this.worker.ask((api) => api.status(this.#place));
    const { embedder, modelProblem } = await this.#model();
    return { files: 0, waiting: 0, chunks: 0, embedded: 0, hasModel: Boolean(embedder ?? modelProblem), modelProblem };
  }

  /** Soon starts indexing in the background if the user has agreed to a model, and otherwise does nothing. */
  warm(): void {
    const warm = async () => {
      await sleep(openingMs, undefined, { ref: false });
      if ((await this.#model()).embedder) await this.worker.ask((api) => api.start(this.#place));
    };
    ignoreFailure(warm());
  }

  /** Erases what only this folder has. Failing that, the next use of the index does so if the folder is gone. */
  async forget(): Promise<void> {
    if (this.#exists) await this.worker.ask((api) => api.forget(this.#place)).catch(() => {});
  }

  get #exists(): boolean {
    return fs.existsSync(indexFileOf(this.#place.home, this.#place.project));
  }

  #model(): Promise<Pick<Setup, 'embedder' | 'modelProblem'>> {
    return this.sources.embedder().then(
      (embedder) => ({ embedder }),
      (error) => ({ modelProblem: describeProblem(error).message }),
    );
  }
}
