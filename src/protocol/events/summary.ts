// The summary document, and the user's words that are kept beside it.
import { z } from 'zod';

export const summaryHeadings = ['Goal', 'Important details', 'Work status', 'Next steps', 'Relevant files'] as const;
export type SummaryHeading = (typeof summaryHeadings)[number];

export const revisionSchema = z.object({
  /** Markdown under the five headings, unless the user has changed them. */
  text: z.string(),
  /** `code` writes it when no model can. */
  author: z.enum(['model', 'user', 'code']),
  /** A revision made for the `limit` or by the `command` /compact replaces the conversation that it covers. */
  cause: z.enum(['limit', 'command', 'update', 'edit']),
  /** It covers the conversation up to this event. */
  through: z.int(),
  focus: z.string().optional(),
  /** US dollars, when the model's price is known. */
  cost: z.number().optional(),
  /** Set on a version of the user's that was carried over a rewind or into a fork. */
  carried: z
    .object({
      /** When it was first saved. */
      at: z.number(),
      /** The lines of it that the user wrote. */
      own: z.array(z.string()),
      /** It covers conversation that was left behind. */
      ahead: z.boolean(),
    })
    .optional(),
});

export type Revision = z.infer<typeof revisionSchema> & {
  /** Counts from 1. */
  number: number;
  at: number;
  /** The lines of it that the user wrote, in this revision or an earlier one. */
  own: string[];
  /** The events that it first stood in for, once it has been swapped in. */
  replaced?: { from: number; through: number; tokens: number };
};

export interface Pin {
  /** The user's own words. A pin is known by its text. */
  text: string;
  /** `auto` is a sentence that states a constraint; `summariser` is an exact quote that it nominated. */
  source: 'user' | 'auto' | 'summariser';
  /** The deny rules that enforce it. */
  rules: string[];
}
