// Memories are files in Sightline's folder. A session records only which it proposed, and which it was held to.
import { z } from 'zod';

/** A project's memories are shared by its worktrees. The user's hold in every project. */
export const memoryScopeSchema = z.enum(['project', 'user']);
export type MemoryScope = z.infer<typeof memoryScopeSchema>;

/** The `remember` tool, the reason that the user gave for a rejection, or a pin that several sessions have had. */
export const memoryCauseSchema = z.enum(['remember', 'rejection', 'pin']);
export type MemoryCause = z.infer<typeof memoryCauseSchema>;

export const memoryEvents = [
  /** What has become of it since is in `memory.list`, under `memoryId`. One that is not there was dropped or deleted. */
  z.object({
    type: z.literal('memory.proposed'),
    memoryId: z.string(),
    text: z.string(),
    scope: memoryScopeSchema,
    cause: memoryCauseSchema,
    /** The call of `remember`, or the one that was rejected. */
    callId: z.string().optional(),
    /** Full mode has kept it without asking. */
    kept: z.boolean(),
    /** A sentence that says why the user should look closely, and why full mode did not keep it. */
    caution: z.string().optional(),
  }),
  /** The enforced memories, which are pins in this session until the next such event. */
  z.object({
    type: z.literal('memory.enforced'),
    pins: z.array(z.object({ text: z.string(), rules: z.array(z.string()) })),
  }),
] as const;
