import { type ReactNode, useMemo } from 'react';
import { useBranchPull } from './state.ts';
import { Thread } from './thread.tsx';

export interface LineThread {
  id: string;
  /** From the project's folder. */
  path: string;
  /** In the file as it is now or, when `removed`, in the base's. */
  line?: number;
  removed: boolean;
  content: ReactNode;
}

/** The review threads that are not resolved, for drawing under their lines. */
export function useLineThreads(sessionId: string | undefined): LineThread[] {
  const view = useBranchPull(sessionId).value?.view;
  const [threads, number = 0] = [view?.threads, view?.pull.number];
  return useMemo(
    () =>
      (threads ?? []).flatMap((thread) => {
        const { id, place, removed = false, standing } = thread;
        if (!place || standing === 'resolved') return [];
        return {
          id,
          path: place.path,
          line: place.line,
          removed,
          content: <Thread {...{ sessionId, number, thread }} />,
        };
      }),
    [threads, number, sessionId],
  );
}
