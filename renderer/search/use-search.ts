import { useEffect, useRef, useState } from 'react';
import { describeProblem } from '../../src/protocol/problem.ts';
import type { Progress } from '../../src/protocol/search.ts';

/** Between two askings of the same query. */
const restMs = 400;

export interface Searched<Found> {
  /** What `found` or `problem` is the answer to. */
  query: string;
  found?: Found;
  problem?: string;
}

/**
 * The latest answer, which stays until the next is there. One request is out at a time, so typing builds no queue.
 * It asks again while the index is incomplete, and when `version` changes. `ask` must keep its identity.
 */
export function useSearch<Found extends Progress>(ask: (query: string) => Promise<Found>, query: string, version = 0) {
  const [answer, setAnswer] = useState<Searched<Found> & { version: number }>();
  const busy = useRef(false);
  const latest = useRef(version);
  latest.current = version;
  const isStale = answer?.version !== version || (answer.found?.indexed ?? 1) < 1;
  useEffect(() => {
    const run = async () => {
      if (busy.current) return;
      busy.current = true;
      const asked = { query, version: latest.current };
      const outcome = await ask(query).then(
        (found) => ({ found }),
        (error) => ({ problem: describeProblem(error).message }),
      );
      busy.current = false;
      setAnswer({ ...asked, ...outcome });
    };
    if (answer?.query !== query) return void run();
    const timer = isStale ? setTimeout(run, restMs) : undefined;
    return () => clearTimeout(timer);
  }, [ask, query, answer, isStale]);
  const retry = () => setAnswer(undefined);
  return { answer, retry };
}

export const percent = (share: number): string => `${Math.floor(share * 100)}%`;
