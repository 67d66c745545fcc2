import { z } from 'zod';
import type { InsightRow } from '../views/insights.ts';
import { command } from './define.ts';

export const insightsCommands = {
  'insights.read': command(
    z.discriminatedUnion('scope', [
      z.object({ scope: z.literal('session'), sessionId: z.string() }),
      z.object({ scope: z.enum(['project', 'everything']) }),
    ]),
  )<InsightRow[]>(),
};
