import { z } from 'zod';
import type { Attachment } from '../events/attachments.ts';
import type { CacheTotals, StepReport } from '../views/cache-report.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

export const contextParts = [
  'prompt',
  'tools',
  'instructions',
  'notes',
  'summary',
  'messages',
  'replies',
  'results',
] as const;
export type ContextPart = (typeof contextParts)[number];

export interface ContextView {
  /** Absent before the first request. A summary is begun at `trigger` tokens. */
  limits?: { window: number; trigger: number };
  /** In tokens. Their sum is the provider's last count plus what came since; the split is by length. */
  parts: Record<ContextPart, number>;
  /** About what bringing the summary up to date would cost, in US dollars, when the model's price is known. */
  updateCost?: number;
}

export const contextCommands = {
  'context.read': command(ofSession)<ContextView>(),
  /** The last `count` steps of the conversation, oldest first, and the totals of all of them. */
  'context.steps': command(ofSession.extend({ count: z.int().positive() }))<{
    steps: StepReport[];
    totals: CacheTotals;
  }>(),
  /** A step's request as the SDK was given it, rebuilt from the ledger. `verified` when it matches the hash stored with the step. */
  'context.request': command(ofSession.extend({ seq: z.int() }))<{ body: string; hash: string; verified: boolean }>(),

  /** Checks a pasted or dropped file, shrinks it if it is an image, and stores it. */
  'attachment.add': command(z.object({ name: z.string(), base64: z.base64() }))<Attachment>(),
  /** Stores what a previewed page says of an element that the user has pointed at. It reaches the model as data. */
  'attachment.addElement': command(
    z.object({
      sessionId: z.string().optional(),
      url: z.string(),
      role: z.string(),
      name: z.string(),
      selector: z.string(),
      html: z.string(),
    }),
  )<Attachment>(),
};
