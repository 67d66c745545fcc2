import { useMemo } from 'react';
import type { Warning } from '../../src/protocol/audit.ts';
import type { Scope } from '../../src/protocol/events/changes.ts';
import { useSession } from '../state/session.ts';
import { onEvents, onFocus, useEngineQuery } from '../state/use-engine-query.ts';

/** The open warnings by the paths in their evidence. */
export type WarnedFiles = Map<string, Warning[]>;

/** For a whole session, only the turns of this many last events are looked at, so that a long one opens as fast. */
const recentEvents = 2000;

const whenWarningsChange = [
  onEvents('warning.raised', 'warning.dismissed', 'receipt.changed', 'turn.started', 'turn.ended', 'session.rewound'),
  onFocus,
];

export function useWarnedFiles(sessionId: string | undefined, scope: Scope): WarnedFiles {
  const lastSeq = useSession(({ loading, state }) => (loading ? undefined : Math.floor(state.seq / 1000) * 1000));
  const range =
    scope.type === 'turn'
      ? { from: scope.seq, through: scope.seq }
      : { from: Math.max(1, (lastSeq ?? 0) - recentEvents) };
  const { value: turns } = useEngineQuery('audit.read', lastSeq !== undefined && sessionId && { sessionId, ...range }, {
    refreshOn: whenWarningsChange,
    keepPrevious: true,
  });
  return useMemo(() => {
    const warned: WarnedFiles = new Map();
    for (const warning of turns?.flatMap(({ warnings }) => warnings) ?? []) {
      const paths = warning.standing === 'open' ? warning.evidence.flatMap(({ path }) => path ?? []) : [];
      for (const path of new Set(paths)) warned.set(path, [...(warned.get(path) ?? []), warning]);
    }
    return warned;
  }, [turns]);
}
