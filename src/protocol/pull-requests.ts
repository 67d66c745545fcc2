// A branch's pull request as the window shows it.
import type { ForgeCheck, MergeMethod, PullRequest, ReviewThread } from './forge.ts';

export interface PlacedThread extends ReviewThread {
  /** A thread is `answered` while the user's reply from here is its last word. An approval counts as `resolved`. */
  standing: 'open' | 'answered' | 'resolved';
  /** Its file, from the project's folder, and its line as the file is now. With `edited`, that line has been changed. */
  place?: { path: string; line?: number; edited?: boolean };
}

/** How the folder differs from the pull request's head. */
export interface LocalWork {
  /** The number of commits that the pull request lacks. It is absent when the repository lacks its head. */
  ahead?: number;
  /** The pull request has commits that the folder lacks. */
  behind: boolean;
  uncommitted: string[];
}

/** What the forge last said of a pull request. */
export interface PullRequestView {
  pull: PullRequest;
  checks: ForgeCheck[];
  threads: PlacedThread[];
  local: LocalWork;
  /** When the forge was last read, in milliseconds since 1970. */
  readAt: number;
}

/** It is empty outside a repository and on a detached HEAD. */
export interface BranchPull {
  /** The branch's name on the forge. */
  branch?: string;
  defaultBranch?: string;
  /** It is the branch of a worktree that has been removed. */
  removed?: boolean;
  /** The commit at which the remote has the branch, as far as the repository knows. */
  pushed?: string;
  view?: PullRequestView;
}

export interface PullRequestText {
  title: string;
  body: string;
}

export interface PullRequestDraft extends PullRequestText {
  /** The page of the repository that gets it. */
  to: string;
  branch: string;
  /** The commit at the branch's tip. */
  head: string;
  base: string;
  bases: string[];
  /** The number of commits that the base lacks. */
  commits: number;
  mustPush: boolean;
  uncommitted: string[];
}

export interface MergePreview {
  pull: PullRequest;
  methods: MergeMethod[];
  /** What the user should know first, as sentences. */
  cautions: string[];
  /** Why it cannot be merged. */
  obstacle?: string;
}
