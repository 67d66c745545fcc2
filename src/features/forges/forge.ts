import type { ForgeCheck, Issue, IssueHead, MergeMethod, PullRequest, ReviewThread } from '../../protocol/forge.ts';

/**
 * One repository on a forge. Lists are whole, up to 2,000 items. A failure is a Problem, whose code is `forge.offline`,
 * `forge.rate-limit`, `forge.signed-out`, `forge.missing`, `forge.too-long` or `forge.refused`. Nothing is retried.
 */
export interface Forge {
  describe(): Promise<{ defaultBranch: string; mergeMethods: MergeMethod[] }>;
  /** A few issues whose number or words match or, for no text, the latest open ones. */
  findIssues(text: string): Promise<IssueHead[]>;
  issue(number: number): Promise<Issue>;
  /** The open pull request from this branch, or else the latest. */
  pullRequestOf(branch: string): Promise<PullRequest | undefined>;
  open(request: { branch: string; base: string; title: string; body: string; draft: boolean }): Promise<PullRequest>;
  checks(pull: PullRequest): Promise<ForgeCheck[]>;
  /** The end of a check's log, or else what the check itself has reported, if anything. */
  log(pull: PullRequest, checkId: string): Promise<string | undefined>;
  threads(pull: PullRequest): Promise<ReviewThread[]>;
  reply(pull: PullRequest, thread: ReviewThread, body: string): Promise<void>;
  /** It is refused when the branch has moved on from `pull.head`. */
  merge(pull: PullRequest, method: MergeMethod): Promise<void>;
}

/** A token, and the address of the only server that may get it. */
export interface Login {
  site: string;
  token: string;
  /** Whose it is, where that is known. */
  user?: string;
}
