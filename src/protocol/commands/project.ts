import { z } from 'zod';
import type { SessionConfig } from '../events/events.ts';
import type { ProblemData } from '../problem.ts';
import type { Settings } from '../settings.ts';
import { command } from './define.ts';

export interface ProjectInfo {
  root: string;
  name: string;
  branch?: string;
}

export const projectCommands = {
  /** `config` is what a new session starts with: the command line's options, else the settings. */
  'project.describe': command(z.object({}))<{ project: ProjectInfo; config: SessionConfig }>(),
  /** That `config` alone, which needs no call to git. */
  'project.config': command(z.object({}))<SessionConfig>(),
  'projects.recent': command(z.object({}))<{ root: string; name: string; openedAt: number; missing: boolean }[]>(),
  /** The user's settings. With a `problem`, in theirs or the project's, no turn starts until it is mended. */
  'settings.read': command(z.object({}))<{
    settings: Settings;
    /** The user's with the project's laid over them. */
    inForce: Settings;
    file: string;
    problem?: ProblemData;
  }>(),
  /** Changes one value in the user's settings and keeps their comments. No `value` removes it. */
  'settings.write': command(z.object({ path: z.array(z.string()).min(1), value: z.unknown().optional() }))(),
  /** What the window remembers for this project: drafts, pane sizes, the open session. */
  'view.load': command(z.object({}))<Record<string, unknown>>(),
  'view.save': command(z.object({ key: z.string(), value: z.unknown().optional() }))(),
};
