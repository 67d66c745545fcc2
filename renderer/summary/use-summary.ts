import { useCallback } from 'react';
import { call, onPush } from '../state/bridge.ts';
import { onEvents, useReading, type Watch } from '../state/use-reading.ts';

const watches: Watch[] = [
  onEvents(
    'user.message',
    'approval.resolved',
    'summary.revised',
    'pin.set',
    'pin.removed',
    'context.compacted',
    'session.rewound',
    'session.configured',
  ),
  (changed) => onPush('summarising', changed),
];

export const useSummary = (sessionId: string) =>
  useReading(
    useCallback(() => call('summary.read', { sessionId }), [sessionId]),
    watches,
  );
