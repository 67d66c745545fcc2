import { z } from 'zod';
import type { InsightRow } from '../views/insights.ts';
import { command, hostCommand } from './define.ts';
import { ofRoot } from './project.ts';

export const insightsCommands = {
  'insights.read': command(
    z.discriminatedUnion('scope', [
      z.object({ scope: z.literal('session'), sessionId: z.string() }),
      z.object({ scope: z.enum(['project', 'everything']) }),
    ]),
  )<InsightRow[]>(),
  /** Covers one project or, without `root`, all of them. It reports a damaged ledger, and does not set it aside. */
  'insights.readAt': hostCommand(ofRoot.partial())<InsightRow[]>(),
};
