import type { CodeSearch, IndexStatus } from '../protocol/code-index.ts';
import { Problem } from '../protocol/problem.ts';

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

const notYet = () => new Problem('index.unavailable', 'The index is not there yet.');

/** One workdir's view of its repository's index. */
export class CodeIndex {
  /** Starts indexing if need be, waits a few seconds at most for the words, and answers from what there is. */
  async search(_query: string, _options: SearchOptions = {}): Promise<CodeSearch> {
    throw notYet();
  }

  /** Resolves when every file is indexed, and embedded if there is a model. If the model fails, the status says so. */
  async build(_options: BuildOptions = {}): Promise<IndexStatus> {
    throw notYet();
  }

  /** Starts no indexing. */
  async status(): Promise<IndexStatus> {
    return { files: 0, waiting: 0, chunks: 0, embedded: 0, hasModel: false };
  }

  /** Starts indexing in the background if the user has agreed to a model, and otherwise does nothing. */
  warm(): void {}
}
