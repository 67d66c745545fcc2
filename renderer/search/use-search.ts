import { useEffect, useRef, useState } from 'react';
import { describeProblem } from '../../src/protocol/problem.ts';
import type { Progress } from '../../src/protocol/search.ts';

/** The pause before the same query is asked again. */
const restMs = 400;

export interface Searched<Found> {
  /** The query that `found` or `problem` answers. */
  query: string;
  found?: Found;
  problem?: string;
}

/**
 * Returns the latest answer, which stays until the next arrives, and asks again while the index is incomplete or when
 * `version` changes. Unlike `useEngineQuery`, it sends one request at a time even as the query changes, so that typing
 * builds no queue. `ask` must keep its identity.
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
