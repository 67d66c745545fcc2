// The branch on which a command about pull requests works, as the repository alone tells it.
import { existsSync } from 'node:fs';
import type { Session } from '../../agent/session/session.ts';
import type { Workdir } from '../../agent/session/workdir.ts';
import { fromNulList, type Git, line, readingGit } from '../../platform/git.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import type { BranchState } from '../../protocol/commands/branches.ts';
import { Problem } from '../../protocol/problem.ts';
import type { LocalWork } from '../../protocol/pull-requests.ts';
import { guardedRepository } from '../../safety/held-files/unseen-code.ts';
import type { Repository } from '../../workspace/worktrees/repository.ts';
import { readDetails } from '../branches/read.ts';
import type { Project } from '../projects/project.ts';
import { isCommitId } from './thread-places.ts';

export interface LocalBranch {
  project: Project;
  session?: Session;
  /** The project's own, if the session's worktree has been removed. */
  workdir: Workdir;
  repository: Repository;
  state: BranchState;
  /** Its name on the forge. */
  name: string;
  /** It has no folder, since it is the branch of a worktree that has been removed. */
  removed: boolean;
}

/** Undefined outside a repository and on a detached HEAD. */
export async function findBranch(project: Project, sessionId?: string): Promise<LocalBranch | undefined> {
  const session = sessionId ? project.session(sessionId) : undefined;
  const worktree = session?.log.state.worktree;
  const removed = worktree !== undefined && !existsSync(worktree.folder);
  const workdir = project.workdirOf(removed ? undefined : sessionId);
  if (!repositoryRoot(workdir.root)) return undefined;
  const repository = guardedRepository(workdir);
  const { state } = await readDetails(repository);
  const name = removed ? worktree.branch : (state.remoteBranch ?? state.branch);
  if (removed) Object.assign(state, { branch: name, head: await repository.resolve(`refs/heads/${name}`) });
  return name ? { project, session, workdir, repository, state, name, removed } : undefined;
}

export async function expectBranch(project: Project, sessionId?: string): Promise<LocalBranch> {
  const branch = await findBranch(project, sessionId);
  if (branch) return branch;
  throw new Problem('pull.no-branch', 'This folder is on no branch. Create one, or switch to one.');
}

/** Git for looking at the folder's files, with the user's filters off. */
export const filesGit = ({ repository }: LocalBranch): Promise<Git> => readingGit(repository.top);

export async function uncommittedIn(branch: LocalBranch): Promise<string[]> {
  if (branch.removed) return [];
  const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];
  return fromNulList(await (await filesGit(branch))(status)).map((entry) => entry.slice(3));
}

/** `head` is the pull request's. */
export async function workBeyond(branch: LocalBranch, head: string): Promise<LocalWork> {
  const { repository, state } = branch;
  const uncommitted = await uncommittedIn(branch);
  if (!state.head || state.head === head) return { ahead: 0, behind: false, uncommitted };
  if (!isCommitId(head) || !(await repository.resolve(`${head}^{commit}`))) return { behind: true, uncommitted };
  const counts = await line(repository.git(['rev-list', '--count', '--left-right', `${state.head}...${head}`, '--']));
  const [ahead, behind] = counts.split('\t').map(Number);
  return { ahead, behind: behind !== 0, uncommitted };
}
