// Protected files that changed while a command ran, and wait for the user to see the diff.
import { z } from 'zod';
import type { FileDiff } from '../events/diff.ts';
import { command } from './define.ts';
import { ofSession } from './sessions.ts';

export interface HeldFile {
  /** Stands for this file with exactly this change. */
  token: string;
  /** Who opens it. Sightline can keep only an agent from doing so. */
  reader: 'agent' | 'terminal' | 'git';
  diff: FileDiff;
  /** There is a copy of the earlier version, or there was none. */
  restorable: boolean;
}

/** With a session, its worktree's files are among them. */
const where = ofSession.partial();
const decision = where.extend({ tokens: z.array(z.string()).min(1) });

export const heldCommands = {
  'held.list': command(where)<HeldFile[]>(),
  /** Like restoring, it does nothing if one of the files has changed since it was listed. */
  'held.accept': command(decision)(),
  /** The content that is replaced moves to `folder`. */
  'held.restore': command(decision)<{ folder?: string }>(),
};
