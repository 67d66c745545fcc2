import { z } from 'zod';
import type { StorageReport } from '../storage.ts';
import type { SessionSummary } from '../views/session-state.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

const title = z.string().regex(/\S/, 'the title is empty').max(200, 'a title has at most 200 characters');

export const sessionListCommands = {
  /** Lists sessions newest first, each followed by its sub-agents, which `limit` does not count. `before` is an `updatedAt`. */
  'sessions.list': command(
    z.object({ limit: z.int().positive(), before: z.number().optional(), archived: z.boolean().optional() }),
  )<SessionSummary[]>(),
  /** The whole tree to which a session belongs, from its root down. */
  'session.family': command(ofSession)<SessionSummary[]>(),
  'session.rename': command(ofSession.extend({ title }))(),
  /** Has a model name a new session, once. Resolves when that is over, whether or not the title has changed. */
  'session.makeTitle': command(ofSession)(),
  /** Hides or restores a session. Hiding is refused during a turn, and ends the commands that are left running. */
  'session.archive': command(ofSession.extend({ archived: z.boolean() }))(),
  /** Deletes a session of any project, and the data that only it uses. It must be idle, with no task or worktree. */
  'session.delete': command(ofSession)(),
  /** Measures the data of all projects. */
  'storage.measure': command(z.object({}))<StorageReport>(),
};
