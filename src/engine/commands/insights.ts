import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Ledger } from '../../ledger/ledger.ts';
import type { insightsCommands } from '../../protocol/commands/insights.ts';
import { type InsightRow, InsightsFold, insightEventTypes } from '../../protocol/insights.ts';
import type { Handlers } from './caller.ts';

const pageSize = 200;

/** Reads a page at a time, so that a big ledger holds up neither windows nor running turns. */
export async function readInsights(ledger: Ledger, sessionIds: string[]): Promise<InsightRow[]> {
  const fold = new InsightsFold();
  for (const sessionId of sessionIds) {
    let after: number | undefined = 0;
    while (after !== undefined) {
      const page = ledger.eventsOfTypes(sessionId, insightEventTypes, after, pageSize);
      for (const event of page) fold.add(event);
      after = page[pageSize - 1]?.seq;
      await yieldToOthers();
    }
  }
  return fold.rows();
}

export const insightsHandlers: Handlers<typeof insightsCommands> = {
  'insights.read'(input, caller) {
    const { ledger } = caller;
    if (input.scope === 'session') return readInsights(ledger, [caller.project.session(input.sessionId).log.id]);
    return readInsights(ledger, ledger.sessionIds(input.scope === 'project' ? caller.project.root : undefined));
  },
};
