import { useSession } from '../state/session.ts';
import { type Trigger, useEngineQuery } from '../state/use-engine-query.ts';

/** The index works in the background, also for other windows and processes, and tells nobody. */
const everySecond: Trigger = (changed) => {
  const timer = setInterval(changed, 1000);
  return () => clearInterval(timer);
};

/** How far the index of the open session's folder has come. */
export function useIndexStatus(isWanted = true) {
  const sessionId = useSession(({ id }) => id);
  return useEngineQuery('code.status', isWanted && { sessionId }, { refreshOn: [everySecond] });
}
