import { z } from 'zod';
import type { TurnAudit } from '../audit.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

const ofWarning = ofSession.extend({ warningId: z.string() });

export const auditCommands = {
  /**
   * The turns that have an event from `from` to `through`, oldest first. Without `from` it is the last turn alone.
   * The answer takes in every event stored so far, so ask again when the session or a sub-agent has new ones.
   */
  'audit.read': command(ofSession.extend({ from: z.int().optional(), through: z.int().optional() }))<TurnAudit[]>(),
  /** Says that a warning is fine, or takes that back. */
  'warning.dismiss': command(ofWarning.extend({ dismissed: z.boolean() }))(),
  /** Sends the warning and its evidence as a message, which steers a running turn or starts one. */
  'warning.tell': command(ofWarning.extend({ step: z.int() }))(),
  /** Runs the check whose result is in the event `seq` again, in the sandbox. Resolves once it has ended. */
  'check.runAgain': command(ofSession.extend({ seq: z.int(), command: z.string() }))(),
  'check.stop': command(ofSession)(),
  /** Audits another agent's log without importing it. */
  'audit.log': command(z.object({ file: z.string() }))<TurnAudit[]>(),
};
