// Protected files that changed while a command ran, and wait for the user to see the diff.

import { z } from 'zod';
import type { FileDiff } from '../events/diff.ts';
import { command, hostCommand } from './define.ts';
import { ofRoot } from './project.ts';
import { ofSession } from './sessions.ts';

export interface HeldFile {
  /** Stands for this file with exactly this change. */
  token: string;
  /** Says who loads the file. Sightline can stop an agent from loading it, but not the user's terminal or git. */
  reader: 'agent' | 'terminal' | 'git';
  diff: FileDiff;
  /** This is false when the file had an earlier version of which no copy was kept. */
  restorable: boolean;
}

/** When a session is named, the held files of its worktree are included. */
const where = ofSession.partial();
const tokens = z.array(z.string()).min(1);

export const heldCommands = {
  'held.list': command(where)<HeldFile[]>(),
  /** Accepting and restoring both do nothing if one of the files has changed since it was listed. */
  'held.accept': command(where.extend({ tokens }))(),
  /** The content that is replaced moves to `folder`. */
  'held.restore': command(where.extend({ tokens }))<{ folder?: string }>(),
  'held.listAt': hostCommand(ofRoot)<HeldFile[]>(),
  'held.acceptAt': hostCommand(ofRoot.extend({ tokens }))(),
  'held.restoreAt': hostCommand(ofRoot.extend({ tokens }))<{ folder?: string }>(),
  /** Returns the paths that are on record as held, without scanning the project. */
  'held.recordedAt': hostCommand(ofRoot)<string[]>(),
};
