import { z } from 'zod';

export const hunkSchema = z.object({
  oldStart: z.int(),
  oldLines: z.int(),
  newStart: z.int(),
  newLines: z.int(),
  /** As in a unified diff: each begins with a space, `-`, `+` or `\`. */
  lines: z.array(z.string()),
});
export type Hunk = z.infer<typeof hunkSchema>;

export const fileDiffSchema = z.object({
  /** Relative to the project when inside it, else absolute. */
  path: z.string(),
  movedFrom: z.string().optional(),
  change: z.enum(['added', 'modified', 'deleted']),
  hunks: z.array(hunkSchema),
  added: z.int(),
  removed: z.int(),
  /** What the user should know about it: a loose match, or why there are no hunks. */
  remark: z.string().optional(),
});
export type FileDiff = z.infer<typeof fileDiffSchema>;
