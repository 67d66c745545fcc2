import { z } from 'zod';
import type { Attachment } from '../events/attachments.ts';
import {
  type Changes,
  type Committable,
  type KeptFile,
  type Reverted,
  type RevertPreview,
  type Sides,
  scopeSchema,
} from '../events/changes.ts';
import type { SessionSummary } from '../views/session-state.ts';
import { command } from './define.ts';
import { filePath } from './files.ts';
import { ofSession } from './sessions.ts';

const inScope = ofSession.extend({ scope: scopeSchema });
/** A git scope needs no session, and is then read in the project's folder. */
const inAnyScope = inScope.partial({ sessionId: true });
const atEvent = ofSession.extend({ seq: z.int() });
const paths = z.array(z.string()).optional();
const ids = z.array(z.string()).optional();
/** Selects some files or some parts of them. With neither, it selects the whole scope. */
const selection = inScope.extend({ paths, ids });
/** Goes ahead with the rest when a file is in conflict or a checkpoint has failed. */
const partial = z.boolean().optional();
/** The user has seen the files that are not certainly the agent's. */
const confirmed = z.boolean().optional();

/** The files of the preview that the user saw. It is refused if it would now do anything else. */
const shown = z.array(z.object({ path: z.string(), effect: z.string() })).optional();

/** A message as it goes back to the composer. */
interface Draft {
  text: string;
  attachments?: Attachment[];
}

export const changeCommands = {
  'changes.read': command(inAnyScope.extend({ paths }))<Changes>(),
  /** The two whole files that a diff compares. A hunk's `oldStart` always counts lines of `before`. */
  'changes.sides': command(inAnyScope.extend({ path: filePath, movedFrom: filePath.optional() }))<Sides>(),
  /** How many files the session has left changed and not committed. It compares no lines. */
  'changes.count': command(ofSession)<number>(),
  'changes.keep': command(selection.extend({ kept: z.boolean() }))(),
  /** What `changes.revert` would do. */
  'changes.preview': command(selection)<RevertPreview>(),
  'changes.revert': command(selection.extend({ confirmed, partial, shown }))<Reverted>(),
  /** Takes back the `files.reverted` event `seq`. */
  'changes.redo': command(atEvent.extend({ partial }))<Reverted>(),
  /** The files with kept parts, however many that is. */
  'changes.kept': command(inScope)<KeptFile[]>(),
  /** What `changes.commit` can hold. In both git scopes, that is whatever is not committed. */
  'changes.committable': command(inAnyScope)<Committable>(),
  /** `problem` says why the model did not write it. */
  'changes.draftMessage': command(inAnyScope.extend({ chosen: ids }))<{ message: string; problem?: string }>(),
  /**
   * Commits the `chosen` parts. Without those it commits the kept parts, unless they are not the `ids` that the user
   * saw, or everything if nothing is kept. `leftOut` files are ignored, or belong to another repository.
   */
  'changes.commit': command(
    inAnyScope.extend({
      message: z.string().regex(/\S/, 'the message is empty'),
      ids,
      chosen: ids,
      /** The branch that the user saw checked out, or the empty text for a detached HEAD. */
      onBranch: z.string().optional(),
      /** A branch to create for the commit. It is taken back if the commit fails. */
      newBranch: z.string().max(250).optional(),
    }),
  )<{
    branch?: string;
    commit: string;
    paths: string[];
    leftOut: string[];
  }>(),

  /** `seq` is a `user.message`. `messages` counts the user's messages that would go, that one included. */
  'rewind.preview': command(atEvent)<RevertPreview & Draft & { messages: number }>(),
  /** The result's `seq` is the `rewind.made` event. Without `interrupt`, it is refused while a turn runs. */
  'rewind.apply': command(
    atEvent.extend({
      what: z.enum(['conversation', 'files', 'both']),
      confirmed,
      partial,
      shown,
      interrupt: z.boolean().optional(),
    }),
  )<Draft & { seq: number; files?: Reverted }>(),
  /** Takes back the `rewind.made` event `seq`. */
  'rewind.undo': command(atEvent.extend({ partial }))<{ seq: number; files?: Reverted }>(),
  /** Copies the session up to an event. A user's message is not copied, but returned. */
  'session.fork': command(ofSession.extend({ seq: z.int().optional() }))<{ session: SessionSummary; draft?: Draft }>(),
};
