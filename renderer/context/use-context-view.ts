import { onEvents, onStale, useEngineQuery } from '../state/use-engine-query.ts';

const refreshOn = [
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

export const useContextView = (sessionId: string) => useEngineQuery('context.read', { sessionId }, { refreshOn });
