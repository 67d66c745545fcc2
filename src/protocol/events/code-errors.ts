// What language servers made of the agent's changes. It cannot be worked out later, since the code moves on.
import { z } from 'zod';

const storedErrorSchema = z.object({
  path: z.string(),
  line: z.int(),
  /** One line, with secrets hidden. */
  message: z.string(),
  code: z.string().optional(),
});
export type StoredError = z.infer<typeof storedErrorSchema>;

const errors = z.array(storedErrorSchema);

export const uncheckedReasonSchema = z.enum(['late', 'crashed', 'too-many']);
export type UncheckedReason = z.infer<typeof uncheckedReasonSchema>;

export const codeErrorEvents = [
  /** It answers a `files.changed` event of the same call, and may come after the turn has ended. */
  z.object({
    type: z.literal('errors.checked'),
    callId: z.string(),
    /** A file has a `server` only if that has checked it. `after` is its version, as in `files.changed`. */
    files: z.array(
      z.object({
        path: z.string(),
        after: z.string().optional(),
        server: z.string().optional(),
        why: uncheckedReasonSchema.optional(),
      }),
    ),
    /** The errors that came and went with these changes, in any file. */
    added: errors,
    gone: errors,
    /** Some of the files that use the changed code were not checked. */
    partial: z.boolean().optional(),
  }),
  /** The servers were asked about some errors again. Those that remain have their present lines. */
  z.object({ type: z.literal('errors.located'), asked: errors, remaining: errors }),
] as const;
