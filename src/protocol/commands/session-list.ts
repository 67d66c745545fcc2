import { z } from 'zod';
import type { SessionSummary } from '../session-state.ts';
import { command } from './define.ts';
import { ofSession, text } from './sessions.ts';

export const sessionListCommands = {
  /** Newest first, each followed by its sub-agents, which `limit` does not count. `before` is an `updatedAt`. */
  'sessions.list': command(z.object({ limit: z.int().positive(), before: z.number().optional() }))<SessionSummary[]>(),
  'session.rename': command(ofSession.extend({ title: text }))(),
  /** With its sub-agents, saved output and checkpoints. Refused while it runs or has a worktree. */
  'session.delete': command(ofSession)(),
};
