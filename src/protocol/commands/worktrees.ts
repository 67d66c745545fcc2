import { z } from 'zod';
import { sessionConfigSchema } from '../events/events.ts';
import type { MergeReview, Removal, RemovalPreview } from '../events/tasks.ts';
import type { SessionSummary } from '../views/session-state.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

/** A worktree is named by any session that works in it. */
export const worktreeCommands = {
  /** Creates a session in a new worktree, whose branch is named after `title`. */
  'worktree.start': command(z.object({ config: sessionConfigSchema, title: z.string() }))<SessionSummary>(),
  /** Changes nothing. */
  'worktree.review': command(ofSession)<MergeReview>(),
  /** `unchecked` is needed for the work of a task that has not passed. */
  'worktree.merge': command(ofSession.extend({ token: z.string(), unchecked: z.boolean().optional() }))(),
  /** Brings the user's branch into the worktree, and sets an agent to resolve the conflicts there. */
  'worktree.resolve': command(ofSession)(),
  'worktree.previewRemoval': command(ofSession)<RemovalPreview>(),
  'worktree.remove': command(ofSession)<Removal>(),
};
