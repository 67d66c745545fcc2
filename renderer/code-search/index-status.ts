import { repeatedly } from '../state/polling.ts';
import { useSession } from '../state/session.ts';
import { useEngineQuery } from '../state/use-engine-query.ts';

/** The index works in the background, also for other windows and processes, and tells nobody. */
const everySecond = repeatedly(() => 1000);

/** How far the index of the open session's folder has come. */
export function useIndexStatus(isWanted = true) {
  const sessionId = useSession(({ id }) => id);
  return useEngineQuery('code.status', isWanted && { sessionId }, { refreshOn: [everySecond] });
}
