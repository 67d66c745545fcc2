import { z } from 'zod';
import { sessionConfigSchema } from '../events.ts';
import type { SessionSummary } from '../session-state.ts';
import type { MergeReview, Removal } from '../tasks.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

/** A worktree is named by any session that works in it. */
export const worktreeCommands = {
  /** Creates a session in a new worktree, whose branch is named after `title`. */
  'worktree.start': command(z.object({ config: sessionConfigSchema, title: z.string() }))<SessionSummary>(),
  /** Changes nothing. */
  'worktree.review': command(ofSession)<MergeReview>(),
  'worktree.merge': command(ofSession.extend({ token: z.string() }))(),
  /** Brings the user's branch into the worktree, and sets an agent to resolve the conflicts there. */
  'worktree.resolve': command(ofSession)(),
  'worktree.remove': command(ofSession)<Removal>(),
};
