import { onPush } from '../state/bridge.ts';
import { refresh, useEngineQuery } from '../state/use-engine-query.ts';

onPush('pulls', () => refresh('pull.ofSessions'));

/** The session's latest pull request, as the forge last told it. All callers share one reading. */
export const useSessionPull = (sessionId: string | undefined) =>
  useEngineQuery('pull.ofSessions', {}).value?.[sessionId ?? ''];
