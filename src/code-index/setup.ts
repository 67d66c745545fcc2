import type { EmbedderSpec } from '../models/embeddings/embedder.ts';
import type { Folders } from '../platform/paths.ts';

export interface Place extends Folders {
  /** The user's own folder, when `root` is a worktree. */
  project: string;
}

/** What the engine knows and the worker needs. The worker asks again before each change, so that it is never stale. */
export interface Setup {
  /** The deny rules that every session has. */
  deny: string[];
  /** The secret values that the engine knows of. The worker finds those in files for itself. */
  values: string[];
  embedder?: EmbedderSpec;
  /** Why there is no embedder, although the user has chosen one. */
  modelProblem?: string;
}
