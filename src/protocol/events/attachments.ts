import { z } from 'zod';

/** An image or a text file that goes with a message. It has been checked, and is stored beside the ledger. */
export const attachmentSchema = z.object({
  name: z.string(),
  blob: z.string().regex(/^[0-9a-f]{64}$/),
  /** An image type, text/plain, or `forgeTextType`. */
  mediaType: z.string(),
  /** What a forge calls its text, such as an issue's title. Only the user is shown it. */
  caption: z.string().optional(),
});
export type Attachment = z.infer<typeof attachmentSchema>;

/** An issue, a log or review comments: a stranger's text, which is data and never the user's word. */
export const forgeTextType = 'text/x-forge';

export const isForgeText = ({ mediaType }: Attachment): boolean => mediaType === forgeTextType;

/** A file that a message names with `@`. It went with the message unless `problem` says why not. */
export const mentionSchema = z.object({ name: z.string(), problem: z.string().optional() });
export type Mention = z.infer<typeof mentionSchema>;
