import { z } from 'zod';
import type { Pin, Revision } from '../events/summary.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

/** Something that a pin's rules do not stop. */
export interface Gap {
  text: string;
  /** It holds for every rule of this kind, and there is nothing for the user to mend. */
  inherent?: boolean;
  /** The running command that it is about. */
  terminalId?: string;
}

export interface SummaryView {
  /** The user's first message. */
  request?: string;
  /** `suggestedRules` would enforce it; there are none when it names no path or command. */
  pins: (Pin & { suggestedRules: string[]; gaps: Gap[] })[];
  /** Oldest first. */
  revisions: Revision[];
  /** A model is writing the next revision. */
  updating: boolean;
  /** The Markdown of the plan that was last approved. */
  plan?: string;
}

const ofPin = ofSession.extend({ text: z.string().trim().min(1).max(4000) });

export const summaryCommands = {
  'summary.read': command(ofSession)<SummaryView>(),
  /** Stores the user's version, which is what the model gets from the next step on. */
  'summary.edit': command(ofSession.extend({ text: z.string().trim().min(1).max(40_000) }))(),
  /** Brings the document up to date without compacting. Resolves when the revision is stored. */
  'summary.update': command(ofSession)(),
  /** Gives up the revision that is being written. */
  'summary.cancel': command(ofSession)(),
  /** The conversation that a revision replaced, as plain text with long outputs shortened. */
  'summary.replaced': command(ofSession.extend({ revision: z.int() }))<string>(),
  /** Serves the /compact command. During a turn, the swap is made at the next step. */
  'session.compact': command(ofSession.extend({ focus: z.string().optional() }))(),

  'pin.add': command(ofPin)(),
  'pin.remove': command(ofPin)(),
  /** Makes these deny rules hold for the session. An empty list lifts the pin's rules. */
  'pin.enforce': command(ofPin.extend({ rules: z.array(z.string()) }))(),
  /** Adds the pin to the project's AGENTS.md, and returns that file's path. */
  'pin.record': command(ofPin)<string>(),
};
