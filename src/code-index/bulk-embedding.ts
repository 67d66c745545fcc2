// Long work for a model on this computer has a process of its own, with a low priority. Searches must not share that
// priority, since they come while the agent's build has the cores, and a process cannot raise its priority again.
import os from 'node:os';
import type { EmbedderSpec } from '../models/embeddings/embedder.ts';
import { Problem } from '../protocol/problem.ts';
import type { BulkApi } from './bulk-embedding.entry.ts';
import { type Started, startProcess } from './processes.ts';

/** The process holds a second copy of the model, so it ends soon after its work. */
const idleMs = 10_000;

export class BulkEmbedding {
  #running?: Started<BulkApi>;
  #idle?: NodeJS.Timeout;

  /** Call `end` before naming another model. */
  async embed(spec: EmbedderSpec, texts: string[]): Promise<Float32Array[]> {
    clearTimeout(this.#idle);
    this.#running ??= this.#start();
    try {
      const vectors = await this.#running.api.embed(spec, texts);
      this.#idle = setTimeout(() => this.end(), idleMs).unref();
      return vectors.map((vector) => Float32Array.from(vector));
    } catch (error) {
      this.end();
      throw error;
    }
  }

  end(how = 'a stop'): void {
    const running = this.#running;
    this.#running = undefined;
    clearTimeout(this.#idle);
    running?.api.$close(new Problem('embeddings.model', `The embedding model’s process ended with ${how}.`));
    running?.child.kill('SIGKILL');
  }

  #start(): Started<BulkApi> {
    const started = startProcess<BulkApi>('bulk-embedding', {}, (how) => started === this.#running && this.end(how));
    try {
      // On Linux a thread takes its priority from the one that starts it, so this cannot be left to the process.
      if (started.child.pid) os.setPriority(started.child.pid, os.constants.priority.PRIORITY_BELOW_NORMAL);
    } catch {
      // The engine's own priority is lower still.
    }
    return started;
  }
}
