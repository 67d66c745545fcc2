import { Semaphore } from 'async-mutex';
import type { Tool } from '../../tools/tool.ts';

const mostReaders = 16;

/** Readers share it, a writer has it alone, and both are served in the order in which they came. */
export class ReadWriteLock {
  readonly #places = new Semaphore(mostReaders);

  /** Resolves to the release, which may be called more than once. */
  async acquire(access: Tool['access']): Promise<() => void> {
    if (access !== 'read' && access !== 'write') return () => {};
    const [, release] = await this.#places.acquire(access === 'write' ? mostReaders : 1);
    return release;
  }
}
