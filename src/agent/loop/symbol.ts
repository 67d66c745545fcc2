import { symbolTool } from '../../tools/symbol.ts';
import type { Tool } from '../../tools/tool.ts';
import { askerOf } from '../code-errors/change-checks.ts';
import { tellOfTroubles } from '../code-errors/notices.ts';
import type { TurnScope } from '../session/scope.ts';

export async function symbolFor(scope: TurnScope): Promise<Tool> {
  const { languageServers, secrets } = scope.workdir;
  // Taking it away would cost the epoch its cache.
  const isOffered = scope.log.state.epoch?.tools.some(({ name }) => name === 'symbol');
  return symbolTool({
    worthOffering: isOffered || (await languageServers.available()),
    redactor: () => secrets.redactor(),
    async find(what, at) {
      const found = await languageServers.find(what, at, askerOf(scope, scope.signal));
      if (!scope.signal.aborted) tellOfTroubles(scope, found.troubles);
      return found;
    },
  });
}
