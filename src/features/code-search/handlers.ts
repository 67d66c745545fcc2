import { randomUUID } from 'node:crypto';
import { expectFolder } from '../../platform/paths.ts';
import type { codeSearchCommands } from '../../protocol/commands/code-search.ts';
import { type Caller, type Handlers, subscribe } from '../caller.ts';

function indexOf({ project }: Caller, sessionId: string | undefined) {
  const { root, codeIndex } = project.workdirOf(sessionId);
  expectFolder(root);
  return codeIndex;
}

export const codeSearchHandlers: Handlers<typeof codeSearchCommands> = {
  'code.search': ({ sessionId, query, limit }, caller) => indexOf(caller, sessionId).search(query, { limit }),

  'code.status': ({ sessionId }, caller) => indexOf(caller, sessionId).status(),

  async 'code.build'({ sessionId, afresh }, caller) {
    const index = indexOf(caller, sessionId);
    if (afresh) await index.forget();
    const [id, left] = [randomUUID(), new AbortController()];
    subscribe(caller, id, { detach: () => left.abort() });
    try {
      return await index.build({
        signal: left.signal,
        onProgress: (status) => caller.push({ channel: 'indexing', status }),
      });
    } finally {
      caller.subscriptions.delete(id);
    }
  },
};
