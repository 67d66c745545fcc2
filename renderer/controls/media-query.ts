import { useSyncExternalStore } from 'react';

/** Makes a hook that says whether the query matches now. */
export function mediaQueryHook(query: MediaQueryList): () => boolean {
  const watch = (changed: () => void) => {
    query.addEventListener('change', changed);
    return () => query.removeEventListener('change', changed);
  };
  return function useMatches() {
    return useSyncExternalStore(watch, () => query.matches);
  };
}
