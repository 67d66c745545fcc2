import { z } from 'zod';
import type { StorageReport } from '../storage.ts';
import type { SessionSummary } from '../views/session-state.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

const title = z.string().regex(/\S/, 'the title is empty').max(200, 'a title has at most 200 characters');

export const sessionListCommands = {
  /** Newest first, each followed by its sub-agents, which `limit` does not count. `before` is an `updatedAt`. */
  'sessions.list': command(
    z.object({ limit: z.int().positive(), before: z.number().optional(), archived: z.boolean().optional() }),
  )<SessionSummary[]>(),
  /** The whole tree to which a session belongs, from its root down. */
  'session.family': command(ofSession)<SessionSummary[]>(),
  'session.rename': command(ofSession.extend({ title }))(),
  /** Has a model name a new session, once. Resolves when that is over, whether or not the title has changed. */
  'session.makeTitle': command(ofSession)(),
  /** Hides or restores it. Hiding is refused while it runs, and ends the commands that it has left running. */
  'session.archive': command(ofSession.extend({ archived: z.boolean() }))(),
  /** Of any project, with all that only it uses. Refused while it runs, or has a task or a worktree. */
  'session.delete': command(ofSession)(),
  /** Of all projects. */
  'storage.measure': command(z.object({}))<StorageReport>(),
};
