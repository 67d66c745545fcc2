import { useCallback } from 'react';
import { call } from '../state/bridge.ts';
import { onEvents, onStale, useReading } from '../state/use-reading.ts';

const watches = [
  onEvents(
    'user.message',
    'epoch.started',
    'model.replied',
    'tool.finished',
    'context.pruned',
    'context.compacted',
    'session.rewound',
  ),
  onStale,
];

export const useContextView = (sessionId: string) =>
  useReading(
    useCallback(() => call('context.read', { sessionId }), [sessionId]),
    watches,
  );
