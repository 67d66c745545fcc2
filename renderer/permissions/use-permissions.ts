import { useSession } from '../state/session.ts';
import { onEvents, onFocus, onStale, useEngineQuery } from '../state/use-engine-query.ts';

const refreshOn = [onStale, onFocus, onEvents('approval.resolved', 'grants.changed', 'turn.ended')];

/** The rules in force for the open session, and whether the project is trusted. */
export function usePermissions(enabled = true) {
  const sessionId = useSession((session) => session.id);
  return useEngineQuery('permissions.list', enabled && { sessionId }, { refreshOn });
}
