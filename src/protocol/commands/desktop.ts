// The commands that the Electron main process answers itself.
import { z } from 'zod';
import type { ProblemData } from '../problem.ts';
import { command } from './define.ts';
import { exportFormatSchema } from './import-export.ts';

/** Names a session and, with `match`, a place in it. */
const sessionPlaceSchema = z.object({
  sessionId: z.string(),
  match: z.object({ seq: z.int(), phrase: z.string() }).optional(),
});
export type SessionPlace = z.infer<typeof sessionPlaceSchema>;

const destinationSchema = z.union([sessionPlaceSchema, z.object({ page: z.literal('other-agents') })]);
export type Destination = z.infer<typeof destinationSchema>;

export const desktopCommands = {
  /** `root` is absent in a window with no project; `problem` says why one could not be opened. */
  'window.describe': command(z.object({}))<{ root?: string; resume?: string; problem?: ProblemData }>(),
  /** With no `root`, asks for a folder. Its window then goes to `destination`. */
  'window.openProject': command(z.object({ root: z.string().optional(), destination: destinationSchema.optional() }))(),
  /** `path` is absolute, or relative to a worktree's `folder`, else to the project. */
  'window.openInEditor': command(
    z.object({ path: z.string(), line: z.int().positive(), folder: z.string().optional() }),
  )(),
  /** Asks for other agents' logs, and returns their paths. */
  'window.pickLogs': command(z.object({}))<string[]>(),
  /** Asks where to save the export, and offers a file name made from `title`. */
  'window.exportSession': command(z.object({ sessionId: z.string(), title: z.string(), format: exportFormatSchema }))(),
  /** Asks for a GGUF file. Returns nothing when the user cancels. */
  'window.pickModelFile': command(z.object({}))<string | undefined>(),
  /** Says which session is on show. Any other is out of sight, and may raise a notification. */
  'window.showing': command(z.object({ sessionId: z.string().optional() }))(),
  /** Does what a click on this item of the native menu does. */
  'window.runAction': command(z.object({ action: z.string() }))(),
  /** Opens or raises the window of another project, at a place. */
  'window.goTo': command(z.object({ root: z.string(), destination: destinationSchema }))(),
  /** Returns, only once, the place that the window was sent to. A new window's page would load too late for a push. */
  'window.takeDestination': command(z.object({}))<Destination | undefined>(),
};
