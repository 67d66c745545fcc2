import { z } from 'zod';
import type { ProblemData } from '../problem.ts';
import { command } from './define.ts';

/** Served by the Electron main process itself. */
export const desktopCommands = {
  /** `root` is absent in a window with no project; `problem` says why one could not be opened. */
  'window.describe': command(z.object({}))<{ root?: string; resume?: string; problem?: ProblemData }>(),
  /** With no `root`, asks for a folder. */
  'window.openProject': command(z.object({ root: z.string().optional() }))(),
  /** `path` is relative to the project, or absolute. */
  'window.openInEditor': command(z.object({ path: z.string(), line: z.int().positive() }))(),
  /** Says which session is on show. Any other is out of sight, and may raise a notification. */
  'window.showing': command(z.object({ sessionId: z.string().optional() }))(),
};
