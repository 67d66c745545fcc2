// Reads a branch's pull request from the forge, and sets what is known of it against the folder.
import type { ForgeRepository, PullRequest, ReviewThread } from '../../protocol/forge.ts';
import { Problem } from '../../protocol/problem.ts';
import type { PlacedThread, PullRequestView } from '../../protocol/pull-requests.ts';
import type { Forge } from '../forges/forge.ts';
import { forgeStanding, openForge } from '../forges/open-forge.ts';
import { type KnownPull, KnownPulls } from './known-pulls.ts';
import { filesGit, type LocalBranch, workBeyond } from './local-branch.ts';
import { placesOf } from './thread-places.ts';

export const forgeOf = ({ project, workdir }: LocalBranch): Promise<Forge> => openForge(project, workdir.root);

/** The repository that takes the branch's pull requests. */
export async function targetOf({ project, workdir }: LocalBranch): Promise<ForgeRepository> {
  const standing = await forgeStanding(project, workdir.root);
  if (standing.state === 'no-remote') throw new Problem('forge.missing', 'This folder has no remote on a forge.');
  return standing.repository;
}

/** `change` is stored with it, and the session is noted as one whose work it holds. */
export function claim(branch: LocalBranch, pull: PullRequest, change: Partial<KnownPull> = {}): KnownPull {
  const own = branch.session ? [branch.session.log.id] : [];
  return new KnownPulls(branch.project).update(pull, ({ sessions }) => ({
    ...change,
    sessions: [...new Set([...sessions, ...own])],
  }));
}

/** Stores what it reads. Once a pull request has ended, its checks and threads are dropped. */
export async function refresh(branch: LocalBranch, forge: Forge): Promise<KnownPull | undefined> {
  const known = new KnownPulls(branch.project);
  const readAt = Date.now();
  const pull = await forge.pullRequestOf(branch.name);
  if (!pull) {
    known.forgetOpen(branch.name, readAt);
    return undefined;
  }
  const [checks, threads] =
    pull.state === 'open' ? await Promise.all([forge.checks(pull), forge.threads(pull)]) : [[], []];
  // A slow reading must not undo a later one, or a merge.
  const stored = known.update(pull, (before) => (before.readAt > readAt ? {} : { pull, checks, threads, readAt }));
  // Any session of the project's own folder may be on show, but a worktree's branch is its session's.
  const { log } = branch.session ?? {};
  return log?.state.worktree && !stored.sessions.includes(log.id) ? claim(branch, pull) : stored;
}

export function expectNumber(known: KnownPull | undefined, number: number): KnownPull {
  if (known?.pull.number === number) return known;
  throw new Problem('pull.other', `Pull request ${number} is no longer that of this folder's branch. Look again.`);
}

export const isSameText = (one = '', other = ''): boolean =>
  one.replaceAll('\r', '').trim() === other.replaceAll('\r', '').trim();

function standingOf({ id, path, resolved, verdict, comments }: ReviewThread, { replies }: KnownPull) {
  if (resolved || verdict === 'approved') return 'resolved';
  // A forge has no thread for words on the whole pull request, so a reply to them becomes a comment of its own.
  const isAnswered = replies.some(
    ({ threadId, body }) => isSameText(body, comments.at(-1)?.body) || (!path && threadId === id),
  );
  return isAnswered ? 'answered' : 'open';
}

export async function viewOf(branch: LocalBranch, known: KnownPull): Promise<PullRequestView> {
  const { pull, checks, readAt } = known;
  const hasLines = !branch.removed && known.threads.some(({ path }) => path);
  const where = hasLines && { git: await filesGit(branch), prefix: branch.repository.prefix, head: pull.head };
  const places = where ? await placesOf(known.threads, where) : [];
  const threads = known.threads.map(
    (thread, at): PlacedThread => ({ ...thread, standing: standingOf(thread, known), place: places[at] }),
  );
  return { pull, checks, threads, readAt, local: await workBeyond(branch, pull.head) };
}
