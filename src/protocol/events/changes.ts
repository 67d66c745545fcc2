// The events and views for changed files, reverts, commits and rewinds.
import { z } from 'zod';
import type { FileDiff } from './diff.ts';

/** A stored file: its mode in octal, a colon, and the id of its bytes. */
const version = z.string();

const fileChangeSchema = z.object({
  /** Relative to the project when inside it, else absolute. */
  path: z.string(),
  /** Absent for a file that does not exist, before or after. */
  before: version.optional(),
  after: version.optional(),
});
export type FileChange = z.infer<typeof fileChangeSchema>;

/** `of` holds the `files.changed` events that it acts on. */
const reviewedSchema = fileChangeSchema.extend({ of: z.array(z.int()) });
export type Reviewed = z.infer<typeof reviewedSchema>;

/** Only a file tool's writes are certainly the agent's. `command` means that the file changed while one ran. */
const authorSchema = z.enum(['tool', 'command']);
export type Author = z.infer<typeof authorSchema>;

/** The commit that was checked out beforehand. */
const head = z.string().optional();

export const changeEvents = [
  /** It may follow the call's result, and a command that goes on running may have several. */
  z.object({
    type: z.literal('files.changed'),
    callId: z.string(),
    by: authorSchema,
    files: z.array(fileChangeSchema),
    /** Files that changed too, but are too large or unreadable. */
    uncovered: z.array(z.string()).optional(),
    /** The `files` that a command moved in from somewhere no checkpoint covers. Undoing leaves them. */
    arrived: z.array(z.string()).optional(),
    head,
  }),
  /** What this call changed is unknown, and cannot be undone. */
  z.object({ type: z.literal('checkpoint.failed'), callId: z.string(), cause: z.string() }),
  /** The user took changes back or, with `undoes`, took an earlier event of this type back. */
  z.object({
    type: z.literal('files.reverted'),
    files: z.array(reviewedSchema),
    callId: z.string().optional(),
    undoes: z.int().optional(),
    head,
  }),
  z.object({ type: z.literal('changes.kept'), ids: z.array(z.string()), kept: z.boolean() }),
  z.object({ type: z.literal('changes.committed'), commit: z.string(), files: z.array(reviewedSchema) }),
  /** Closes a rewind, and names its `session.rewound` and `files.reverted` events. */
  z.object({
    type: z.literal('rewind.made'),
    rewound: z.int().optional(),
    reverted: z.int().optional(),
    undoes: z.int().optional(),
  }),
  /** The events up to `through` are copies, whose usage belongs to the session `from`. */
  z.object({ type: z.literal('session.forked'), from: z.string(), through: z.int() }),
] as const;

/** The events that decide what a review shows. */
export const reviewEventTypes = [
  'turn.started',
  'files.changed',
  'checkpoint.failed',
  'files.reverted',
  'changes.kept',
  'changes.committed',
] as const;

export const scopeSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('session') }),
  /** The turn that holds the event `seq`, or else the latest. */
  z.object({ type: z.literal('turn'), seq: z.int().optional() }),
  z.object({ type: z.literal('call'), callId: z.string() }),
  /** All that came after an event. */
  z.object({ type: z.literal('since'), seq: z.int() }),
  /** HEAD against the work tree: what is staged, unstaged or untracked. */
  z.object({ type: z.literal('uncommitted') }),
  /** The commit at which the branch left its base, against the work tree. */
  z.object({ type: z.literal('branch') }),
]);
export type Scope = z.infer<typeof scopeSchema>;

/** These hold everyone's changes and need no session. Nothing in them is kept. */
export type GitScope = Extract<Scope, { type: 'uncommitted' | 'branch' }>;
export const isGitScope = (scope: Scope): scope is GitScope => scope.type === 'uncommitted' || scope.type === 'branch';

/**
 * Who made a change. `agent` is this session's, and `session` is another session's. `user` is whatever no agent made in
 * the work tree, or in a commit of the user's. `commit` is a commit by someone else.
 */
export type Writer = 'agent' | 'user' | 'session' | 'commit';

/**
 * In a `conflict`, a change's lines have been edited since, so that reverting it would lose that edit. A `fixed` change
 * offers no revert, since it is committed or is not this session's. Only a git scope has those.
 */
type Standing = 'applied' | 'conflict' | 'fixed';

/** What can be kept or reverted by itself. Its id lasts until the agent changes its lines again. */
export interface Part {
  id: string;
  kept: boolean;
  standing: Standing;
  /** It may hold edits that the user made between two of the agent's. */
  mixed?: boolean;
  /** Present in a git scope. */
  writers?: Writer[];
}

export interface ChangedFile extends FileDiff {
  /** It is `tool` for a file that this session has not changed. */
  by: Author;
  /** Present in a git scope: all who wrote some part. */
  writers?: Writer[];
  /** The names of the commits' authors, when `writers` has `commit`. */
  authors?: string[];
  /** It changes whenever either side does. */
  version: string;
  /** A side is a picture, which `changes.sides` gives. */
  image?: boolean;
  callIds: string[];
  /** The file was edited after the agent. Each hunk starts at its line in the file as it is now. */
  editedSince: boolean;
  /** For each hunk whose lines have moved apart, the number that each line of its new side now has. */
  numbers?: (number[] | null)[];
  /** One for each hunk or, when `whole`, one for the file. */
  parts: Part[];
  whole: boolean;
}

/** What a revert cannot reach. */
export interface Gaps {
  failed: { callId: string; cause: string }[];
  uncovered: string[];
  /** Files that a command brought in, which may be the only copy of their bytes. */
  arrived?: string[];
  /** It reaches into imported turns, which have no checkpoints. */
  imported?: boolean;
}

export interface Changes extends Gaps {
  files: ChangedFile[];
  /** Changed files beyond the most that are compared at once. Ask for them by path. */
  more: string[];
  /** Files with changes that are left out because they are committed. */
  committed?: string[];
  /** The branch that the scope `branch` is compared with. */
  base?: string;
  /** Changed files that are not shown, since they are secret. */
  secret?: string[];
  /** What the user should know about the whole scope, such as a merge in progress. */
  remark?: string;
}

/** One side of a file's diff. A binary file has neither `text` nor `image`. */
export interface Side {
  /** Secrets are replaced as they are in the hunks, and every line keeps its number. */
  text?: string;
  /** A `data:` address. */
  image?: string;
  bytes: number;
}

/** A side is absent where the file does not exist. */
export interface Sides {
  before?: Side;
  after?: Side;
  version: string;
}

/** A file of which some parts would be committed. */
export interface KeptFile {
  path: string;
  movedFrom?: string;
  by: Author;
  /** A part may hold edits of the user's. */
  mixed: boolean;
  /** A part has been edited since, and is committed without that edit. */
  edited: boolean;
  ids: string[];
  /** Present in a git scope, where a file is committed whole. */
  writers?: Writer[];
  authors?: string[];
  /** The user has staged another version, which the commit may replace. It is committed only when it is chosen. */
  restaged?: boolean;
}

export interface Committable {
  all: KeptFile[];
  /** The kept parts of `all`. */
  kept: KeptFile[];
  /** Changed files that are not offered, such as secret ones. */
  beyond: string[];
}

export interface RevertPreview extends Gaps {
  files: { path: string; by: Author; effect: 'restore' | 'delete' | 'change' | 'conflict' }[];
}

export interface Reverted {
  /** The `files.reverted` event. Absent when no file had to change. */
  seq?: number;
  paths: string[];
  /** Files in conflict, which were left alone. */
  skipped: string[];
}
