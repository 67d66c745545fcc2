import { useEffect, useState } from 'react';
import type { ModelInfo } from '../../src/protocol/events/models.ts';
import { providerOf } from '../../src/protocol/events/models.ts';
import { describeProblem } from '../../src/protocol/problem.ts';
import { call } from '../state/bridge.ts';
import { useConfig } from '../state/session-actions.ts';
import { useSettings } from '../state/settings.ts';

/**
 * The models of the servers that no catalogue knows: local ones, and those at an address of the user's. Each is asked by
 * itself, so that a slow one holds up no other. `status` is about the one in use, since the rest need not be running.
 */
export function useConnectedModels(): { models: ModelInfo[]; status?: string } {
  const [inUse] = useState(useConfig().model);
  const [served, setServed] = useState<Record<string, ModelInfo[]>>({});
  const [status, setStatus] = useState<string>();
  useEffect(() => {
    for (const { id, wire, local, baseUrl: saved, presetUrl } of useSettings.getState().providers) {
      const own = inUse && providerOf(inUse.name) === id ? inUse : undefined;
      const baseUrl = own?.baseUrl ?? saved;
      if (wire === 'local' || !(local || baseUrl !== presetUrl)) continue;
      const tell = own ? setStatus : () => {};
      tell('Asking the server for its models…');
      call('provider.test', { provider: id, baseUrl }).then(
        (models) => {
          setServed((earlier) => ({ ...earlier, [id]: models }));
          tell(undefined);
        },
        (error) => tell(describeProblem(error).message),
      );
    }
  }, [inUse]);
  return { models: Object.values(served).flat(), status };
}
