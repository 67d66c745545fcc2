import { useCallback } from 'react';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { onEvents, onFocus, onStale, useReading } from '../state/use-reading.ts';

const watches = [onStale, onFocus, onEvents('approval.resolved', 'grants.changed', 'turn.ended')];

/** The rules in force for the session on show, and whether the project is trusted. */
export function usePermissions() {
  const sessionId = useSession((session) => session.id);
  return useReading(
    useCallback(() => call('permissions.list', { sessionId }), [sessionId]),
    watches,
  );
}
