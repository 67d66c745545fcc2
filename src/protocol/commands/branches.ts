import { z } from 'zod';
import type { RemotePrompt } from '../remote.ts';
import { command } from './define.ts';
import { ofFolder } from './sessions.ts';

/** Where a folder's branch stands, as of the last fetch. */
export interface BranchState {
  /** Absent on a detached HEAD. */
  branch?: string;
  /** Absent before the first commit. */
  head?: string;
  /** Such as `main`. */
  defaultBranch?: string;
  /** What the branch's work is measured against, such as `origin/main`, or `main` where no remote has it. */
  base?: string;
  remotes: string[];
  /** The remote to which a push goes. It is absent when there is none, or the user has to choose. */
  remote?: string;
  /** The name that the branch has, or will get, on that remote. */
  remoteBranch?: string;
  /** Whether that remote has the branch. */
  published: boolean;
  /** What a pull takes, such as `origin/topic`. */
  upstream?: string;
  /** The commits that a push would send. */
  ahead: number;
  /** The commits that a pull would bring. */
  behind: number;
}

export interface ListedBranch {
  name: string;
  /** Set on a branch that only this remote has. */
  remote?: string;
  current: boolean;
  /** Another working tree, in which it is checked out. */
  worktree?: string;
}

export interface BranchOperation {
  kind: 'create' | 'switch' | 'fetch' | 'pull' | 'push';
  /** The last line that git or a hook has printed. */
  progress?: string;
  question?: RemotePrompt & { id: string };
}

/** `text` tells the user what was done. */
export interface BranchOutcome {
  text: string;
}

const name = z.string().max(250);

export const branchCommands = {
  /** Undefined outside a repository. It asks no remote. The topic `branch` goes stale when the answer changes. */
  'branch.read': command(ofFolder)<BranchState | undefined>(),
  /** The local branches and then those that only a remote has, each with the latest first. */
  'branch.list': command(ofFolder)<ListedBranch[]>(),
  /** Starts a branch at HEAD and switches to it. No file changes, so a turn may be running. */
  'branch.create': command(ofFolder.extend({ name }))<BranchOutcome>(),
  /** With `remote`, it first makes a local branch that follows that remote's. */
  'branch.switch': command(ofFolder.extend({ name, remote: name.optional() }))<BranchOutcome>(),
  'branch.fetch': command(ofFolder)<BranchOutcome>(),
  /** Fails with `branch.diverged` if both sides have new commits, unless `join` says what to do then. */
  'branch.pull': command(ofFolder.extend({ join: z.enum(['merge', 'rebase']).optional() }))<BranchOutcome>(),
  /**
   * Never forces. It fails with `branch.default` on the default branch unless `toDefault` is set, and with
   * `branch.which-remote` when `remote` is needed.
   */
  'branch.push': command(ofFolder.extend({ remote: name.optional(), toDefault: z.boolean().optional() }))<
    BranchOutcome & { remote: string; remoteBranch: string }
  >(),
  /** What git is doing in the folder for one of these commands. A folder runs one at a time. */
  'branch.operation': command(ofFolder)<BranchOperation | undefined>(),
  'branch.answer': command(
    ofFolder.extend({ id: z.string(), answer: z.string().regex(/^.*$/, 'it must be one line') }),
  )(),
  'branch.cancel': command(ofFolder)(),
};
