// The commands that the Electron main process answers itself.
import { z } from 'zod';
import type { LinkStatus } from '../link/status.ts';
import { type Forward, portSchema } from '../ports.ts';
import type { ProblemData } from '../problem.ts';
import type { RemotePlace, RemoteProgress, RemotePrompt } from '../remote.ts';
import { command } from './define.ts';
import { exportFormatSchema } from './import-export.ts';
import { type LendingStatus, offerIdsSchema } from './lent-keys.ts';
import { overviewCommands } from './overview.ts';
import { previewPaneCommands } from './preview-pane.ts';

/** Names a session and, with `match`, a place in it, or else one of its terminals. */
const sessionPlaceSchema = z.object({
  sessionId: z.string(),
  terminalId: z.string().optional(),
  match: z.object({ seq: z.int(), phrase: z.string() }).optional(),
});
export type SessionPlace = z.infer<typeof sessionPlaceSchema>;

const destinationSchema = z.union([sessionPlaceSchema, z.object({ page: z.literal('other-agents') })]);
export type Destination = z.infer<typeof destinationSchema>;

/** How far a remote project's window has come. Once it is open, only `prompts` changes, at a redial. */
export interface Connecting {
  isOpen: boolean;
  steps: RemoteProgress[];
  prompts: (RemotePrompt & { id: number })[];
  problem?: ProblemData;
}

export interface WindowDescription {
  /** A real path, or a remote project's address. A window with no project has none. */
  root?: string;
  resume?: string;
  /** Why the project that was asked for could not be opened. */
  problem?: ProblemData;
  remote?: RemotePlace;
  link?: LinkStatus;
  connecting?: Connecting;
  /** The project is on this computer, and has a devcontainer.json. */
  hasDevContainer?: boolean;
}

export const desktopCommands = {
  ...overviewCommands,
  ...previewPaneCommands,
  'window.describe': command(z.object({}))<WindowDescription>(),
  /** Dials a remote project's engine now. */
  'window.reconnect': command(z.object({}))(),
  /** Only a remote project's window forwards ports. */
  'window.forwards': command(z.object({}))<Forward[]>(),
  'window.forwardPort': command(z.object({ port: portSchema }))(),
  'window.stopForward': command(z.object({ port: portSchema }))(),
  /** Answers a prompt of `ssh`. No `text` cancels it. */
  'window.answerPrompt': command(z.object({ id: z.int(), text: z.string().optional() }))(),
  'window.lending': command(z.object({}))<LendingStatus>(),
  /** Lends these of `window.lending`'s offers to the project's machine, from now on, and takes back the rest. */
  'window.lend': command(z.object({ ids: offerIdsSchema }))(),
  'window.cancelConnecting': command(z.object({}))(),
  /** Returns the hosts in the user's ssh config, or the containers that run. */
  'window.suggestHosts': command(z.object({ kind: z.enum(['ssh', 'docker', 'podman']) }))<string[]>(),
  /** Opens a project, or with no `root` the welcome screen, in place of this window's. */
  'window.openInstead': command(z.object({ root: z.string().optional() }))(),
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
