import type { searchCommands } from '../../protocol/commands/search.ts';
import type { Handlers } from '../caller.ts';
import type { Jobs } from './search.entry.ts';

async function search<Name extends 'everything' | 'session'>(
  home: string,
  name: Name,
  task: Parameters<Jobs[Name]>[1],
) {
  const { inSearchWorker, keepIndexing } = await import('./search-worker.ts');
  const found = await inSearchWorker(home, name, task);
  if (found.indexed < 1) void keepIndexing(home, task);
  return found;
}

export const searchHandlers: Handlers<typeof searchCommands> = {
  'search.everything': ({ query }, { home, project }) => search(home, 'everything', { project: project.root, query }),
  'search.session': (task, { home }) => search(home, 'session', task),
};
