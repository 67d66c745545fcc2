import { orAbort } from '../../platform/workers.ts';
import type { EarlierSessions } from '../../tools/recall/earlier-sessions.ts';

/** A first search of many long sessions answers from the newest after this long. */
const mostIndexingMs = 15_000;

/** Gives the `recall` tool a project's sessions, through the index that the palette searches. */
export function earlierSessions(home: string, project: string): EarlierSessions {
  async function caughtUp(focus: { projectAlone: true } | { sessionId: string }, signal: AbortSignal) {
    const { inSearchWorker } = await import('./search-worker.ts');
    const deadline = performance.now() + mostIndexingMs;
    let indexed = 0;
    while (indexed < 1 && performance.now() < deadline)
      indexed = await orAbort(inSearchWorker(home, 'catchUp', { project, ...focus }), signal);
    return { inSearchWorker, partial: indexed < 1 };
  }
  return {
    async search(query, except, signal) {
      const { inSearchWorker, partial } = await caughtUp({ projectAlone: true }, signal);
      return { hits: await inSearchWorker(home, 'searchEarlier', { project, except, query }), partial };
    },
    async read(sessionId, from, signal) {
      const { inSearchWorker } = await caughtUp({ sessionId }, signal);
      return inSearchWorker(home, 'readEarlier', { project, sessionId, from });
    },
  };
}
