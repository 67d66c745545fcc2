import { z } from 'zod';
import type { Ledger } from '../ledger/ledger.ts';
import { prompt } from '../platform/prompt-files.ts';
import type { Secrets } from '../safety/secrets/secrets.ts';
import { type EarlierSessions, readEarlier, searchEarlier } from './recall/earlier-sessions.ts';
import { records, search, show } from './recall/own-session.ts';
import { defineTool, ToolError } from './tool.ts';

export interface RecallServices {
  ledger: Ledger;
  earlier: EarlierSessions;
  secrets: Secrets;
}

export const recallTool = ({ ledger, earlier, secrets }: RecallServices) =>
  defineTool({
    name: 'recall',
    schema: z.object({
      query: z.string().optional(),
      event: z.int().optional(),
      offset: z.int().min(0).optional(),
      session: z.string().optional(),
    }),
    // It reads no file, and a first search of earlier sessions may take seconds.
    access: 'none',
    subject: ({ query, event }) => (event === undefined ? (query ?? '') : `event ${event}`),
    prepare({ query = '', event, offset = 0, session = '' }, context) {
      const other = session.trim() === context.sessionId ? '' : session.trim();
      const isAll = other.toLowerCase() === 'all';
      if (!query.trim() && (isAll || (!other && event === undefined)))
        throw new ToolError(prompt('tools/recall', 'empty'), 'nothing asked for');

      async function find() {
        if (!other) {
          const all = await records(ledger, context.sessionId);
          return event === undefined ? search(all, query) : show(all, event, offset, context.outputLimit - 200);
        }
        const source = { sessions: earlier, redact: await secrets.redactor() };
        return isAll || (event === undefined && query.trim())
          ? searchEarlier(source, query, context)
          : readEarlier(source, { sessionId: other, event: event ?? 0, offset }, context);
      }
      return { action: { type: 'none' }, run: async () => ({ status: 'ok', ...(await find()) }) };
    },
  });
