import { onPush } from '../state/bridge.ts';
import type { Trigger } from '../state/use-engine-query.ts';
import { onEvents, onFocus, useEngineQuery } from '../state/use-engine-query.ts';

const refreshOn: Trigger[] = [
  onEvents(
    'user.message',
    'approval.resolved',
    'summary.revised',
    'pin.set',
    'pin.removed',
    'context.compacted',
    'session.rewound',
    'session.configured',
    'files.changed',
    'files.reverted',
  ),
  (changed) => onPush('summarising', changed),
  // What a pin's rules hold depends on the files that exist and the commands that run.
  (changed) => onPush('terminals', changed),
  onFocus,
];

export const useSummary = (sessionId: string) => useEngineQuery('summary.read', { sessionId }, { refreshOn });
