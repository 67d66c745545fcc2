import { useCallback } from 'react';
import { call } from './bridge.ts';
import { useConfig } from './session-actions.ts';
import { useLoaded } from './use-loaded.ts';

/** What is known of the session's model, and the dialect that it routes to. */
export function useModelInfo() {
  const name = useConfig().model?.name;
  // A model that cannot be described fails the turn, which is where its problem is shown.
  return useLoaded(
    useCallback(async () => (name ? call('model.describe', { name }).catch(() => undefined) : undefined), [name]),
  );
}

export const listModels = () => call('models.list', {});
