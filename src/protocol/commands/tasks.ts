import { z } from 'zod';
import { sessionConfigSchema } from '../events/events.ts';
import { type CheckResult, type RemovalPreview, type Task, type TaskDraft, taskDraftSchema } from '../events/tasks.ts';
import type { SessionSummary } from '../views/session-state.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

const ofTask = z.object({ taskId: z.string() });
const config = sessionConfigSchema;

export const taskCommands = {
  /** Takes up the tasks that a closed or killed process left, and returns all, oldest first. Changes are pushed. */
  'tasks.resume': command(z.object({}))<Task[]>(),
  /** The sessions of every task's attempts, each followed by its sub-agents. */
  'tasks.sessions': command(z.object({}))<SessionSummary[]>(),
  /** Likely checks for the project, best first. */
  'tasks.suggest': command(z.object({}))<string[]>(),
  /** Reads a task file. A task with no check gets the first suggestion, or an empty one. */
  'tasks.parse': command(z.object({ name: z.string(), text: z.string() }))<TaskDraft[]>(),
  'tasks.draft': command(z.object({ specification: z.string().regex(/\S/), config }))<TaskDraft[]>(),
  /** The caller's running `tasks.draft` then fails with the code `tasks.stopped`. */
  'tasks.stopDrafting': command(z.object({}))(),
  /** Adds all or none. With a `source`, tasks that came from it before and are unchanged go on where they were. */
  'tasks.add': command(
    z.object({
      drafts: z.array(taskDraftSchema).min(1).max(500),
      config,
      source: z.string().optional(),
      allowDirty: z.boolean().optional(),
      /** Gives new tries to the tasks that have used up theirs. */
      retry: z.boolean().optional(),
    }),
  )<Task[]>(),
  'task.cancel': command(ofTask)(),
  'task.retry': command(ofTask.extend({ config }))(),
  /** Says what `task.remove` would do, and fails if that would fail. */
  'task.previewRemoval': command(ofTask)<RemovalPreview>(),
  /** Takes the task off the board. Work that is not merged stays on its branch. */
  'task.remove': command(ofTask)(),
  /** Runs a check in a session's folder. The model hears of a failure at its next step. */
  'session.check': command(ofSession.extend({ command: taskDraftSchema.shape.check }))<CheckResult>(),
};
