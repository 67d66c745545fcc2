import { z } from 'zod';

/** An image or a text file that goes with a message. It has been checked, and is stored beside the ledger. */
export const attachmentSchema = z.object({
  name: z.string(),
  blob: z.string().regex(/^[0-9a-f]{64}$/),
  /** An image type, or text/plain. */
  mediaType: z.string(),
});
export type Attachment = z.infer<typeof attachmentSchema>;

/** A file that a message names with `@`. It went with the message unless `problem` says why not. */
export const mentionSchema = z.object({ name: z.string(), problem: z.string().optional() });
export type Mention = z.infer<typeof mentionSchema>;
