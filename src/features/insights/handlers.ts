import { Ledger } from '../../ledger/ledger.ts';
import type { insightsCommands } from '../../protocol/commands/insights.ts';
import { type InsightRow, InsightsFold, insightEventTypes } from '../../protocol/views/insights.ts';
import type { Handlers } from '../caller.ts';

/** Reads a page at a time, so that a big ledger holds up neither windows nor running turns. */
export async function readInsights(ledger: Ledger, sessionIds: string[]): Promise<InsightRow[]> {
  const fold = new InsightsFold();
  for (const sessionId of sessionIds) {
    // What a fork copied is counted in the session that it came from.
    let copied = 0;
    for await (const { seq } of ledger.scan(sessionId, ['session.forked'])) copied = seq;
    for await (const event of ledger.scan(sessionId, insightEventTypes)) if (event.seq > copied) fold.add(event);
  }
  return fold.rows();
}

export const insightsHandlers: Handlers<typeof insightsCommands> = {
  'insights.read'(input, caller) {
    const { ledger } = caller;
    if (input.scope === 'session') {
      const tree = ledger.tree(caller.project.session(input.sessionId).log.id);
      return readInsights(
        ledger,
        tree.map(({ id }) => id),
      );
    }
    return readInsights(ledger, ledger.sessionIds(input.scope === 'project' ? caller.project.root : undefined));
  },

  'insights.readAt'({ root }, { home }) {
    const ledger = new Ledger(home);
    return readInsights(ledger, ledger.sessionIds(root)).finally(() => ledger.close());
  },
};
