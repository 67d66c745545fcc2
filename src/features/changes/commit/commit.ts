// Commits the chosen changes to the user's repository, through an index of its own so that nothing else is swept in.
import fs from 'node:fs';
import path from 'node:path';
import type { Session } from '../../../agent/session/session.ts';
import { type Git, gitWith, line, lineIfAny } from '../../../platform/git.ts';
import { needRepository } from '../../../platform/repository.ts';
import { isGitScope, type Reviewed, type Scope } from '../../../protocol/events/changes.ts';
import { describeProblem, Problem } from '../../../protocol/problem.ts';
import { expectGitFilesSeen, guardedRepository } from '../../../safety/held-files/unseen-code.ts';
import type { Change } from '../../../workspace/worktrees/repository.ts';
import { createBranch } from '../../branches/switch.ts';
import type { Caller } from '../../caller.ts';
import type { Project } from '../../projects/project.ts';
import { placeOf, sessionOf } from '../place.ts';
import { GitIndex, sameEntry } from './git-index.ts';
import { afterPreCommit } from './hooks.ts';
import { type Choice, idsChosen, nothingToCommit, type Prepared, type Proposal, type Taken } from './proposal.ts';
import { proposeSessionParts } from './session-parts.ts';
import { proposeWholeFiles } from './whole-files.ts';

interface Request extends Choice {
  sessionId?: string;
  scope: Scope;
  message: string;
  onBranch?: string;
  newBranch?: string;
}

const hookSeconds = 600;
const unfinished = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'index.lock'];

export function propose(
  project: Project,
  { sessionId, scope }: Pick<Request, 'sessionId' | 'scope'>,
): Promise<Proposal> {
  if (!isGitScope(scope)) return proposeSessionParts(sessionOf(project, sessionId), scope);
  return proposeWholeFiles(placeOf(project, sessionId), sessionId ? project.session(sessionId) : undefined);
}

/** Applies the hooks' changes to the user's index too, which would otherwise stage their reversal. */
async function followHooks(index: GitIndex, changes: Change[]): Promise<void> {
  const entries = await index.entries();
  const followed: Change[] = [];
  for (const { file, before, after } of changes) {
    const staged = entries.get(file);
    const merged = sameEntry(staged, before) ? after : await index.merge(before, after, staged);
    followed.push({ file, before: staged, after: merged });
  }
  await index.set(followed);
}

async function record({ log, workdir }: Session, commit: string, taken: Taken[]): Promise<void> {
  const { store } = workdir.checkpoints;
  const files: Reviewed[] = [];
  for (const { path, of, base, wanted } of taken) {
    files.push({ path, of, before: await store.put(base), after: await store.put(wanted) });
  }
  await store.claim(log.id, files);
  log.append({ type: 'changes.committed', commit, files });
}

const headOf = (git: Git) => lineIfAny(git(['rev-parse', '--verify', '-q', 'HEAD']));
/** It is empty on a detached HEAD. */
const branchOf = (git: Git) => line(git(['branch', '--show-current']));

/** Takes back a branch that was made for a commit which then failed. One that has moved since is left. */
async function dropBranch(git: Git, name: string, former: string, parent?: string): Promise<void> {
  if ((await branchOf(git)) !== name || (await headOf(git)) !== parent) return;
  await git(
    former ? ['symbolic-ref', 'HEAD', `refs/heads/${former}`] : ['update-ref', '--no-deref', 'HEAD', `${parent}`],
  );
  if (parent) await git(['update-ref', '-d', `refs/heads/${name}`, parent]);
}

/** git gets the user's own environment, so that their identity, hooks and signing apply. */
export async function commitChanges(caller: Caller, request: Request) {
  const { project } = caller;
  const { sessionId, message, onBranch, newBranch } = request;
  const workdir = project.workdirOf(sessionId);
  const top = needRepository(workdir.root, 'commit.no-repository');
  const env = await project.terminals.environment();
  const gitUsing =
    (variables: NodeJS.ProcessEnv): Git =>
    async (args, input) => {
      // This is checked before every git call, since a command may be running in the background.
      await expectGitFilesSeen(workdir, project.root);
      return gitWith({ cwd: top, env: { ...env, ...variables }, seconds: hookSeconds })(args, input);
    };
  const git = gitUsing({});
  const folder = await line(git(['rev-parse', '--absolute-git-dir']));
  const obstacle = unfinished.find((name) => fs.existsSync(path.join(folder, name)));
  if (obstacle) throw new Problem('commit.busy', `git is in the middle of something (${obstacle}). Finish that first.`);
  const [parent, former] = await Promise.all([headOf(git), branchOf(git)]);
  if (onBranch !== undefined && onBranch !== former) {
    const now = former ? `${former} is checked out` : 'no branch is checked out';
    throw new Problem('commit.other-branch', `Nothing was committed, since ${now} now. Look again.`);
  }
  const proposal = await propose(project, request);
  const ids = idsChosen(proposal.offer, request);

  const repository = guardedRepository(workdir);
  const scratch = fs.mkdtempSync(path.join(workdir.home, 'commit-'));
  const [index, aside] = [new GitIndex(git), new GitIndex(gitUsing({ GIT_INDEX_FILE: path.join(scratch, 'index') }))];
  const refused = async (error: Error): Promise<never> => {
    if (error instanceof Problem && error.code === 'held.git') throw error;
    throw new Problem('commit.refused', `git did not commit: ${(await workdir.secrets.redactor())(error.message)}`);
  };
  const branch = newBranch ?? former;
  let prepared: Prepared;
  let planned: string;
  let branched = false;
  try {
    await aside.git(['read-tree', parent ?? '--empty']);
    const unchanged = await aside.tree();
    prepared = await proposal.prepare(ids, aside, index);
    planned = await aside.tree();
    if (planned === unchanged) throw nothingToCommit('What you chose is already committed.');
    // The branch comes before the hooks, since a hook may forbid commits to the default branch.
    if (newBranch !== undefined) branched = Boolean(await createBranch(caller, { sessionId, name: newBranch }));
    const options = await afterPreCommit(repository, aside, prepared.names, scratch).catch(refused);
    // The prepared index lacks any commit made meanwhile, and would undo it.
    if ((await headOf(git)) !== parent || (await branchOf(git)) !== branch) {
      const why = 'Another commit was made, or the branch was switched, while this one was prepared.';
      throw new Problem('commit.overtaken', `${why} Commit again.`);
    }
    await aside.git([...options, 'commit', '--quiet', '--file=-'], message).catch(refused);
  } catch (error) {
    if (branched) await dropBranch(repository.git, branch, former, parent);
    throw error;
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  const commit = await line(git(['rev-parse', 'HEAD']));
  if (sessionId && prepared.taken.length > 0) await record(project.session(sessionId), commit, prepared.taken);
  try {
    await index.set(await prepared.forIndex());
    await followHooks(index, await repository.changes(planned, commit));
    // A review runs no filters, so it needs the new entries' dates to see that their files are unchanged.
    await lineIfAny(git(['update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh']));
  } catch (error) {
    const cause = describeProblem(error).message;
    throw new Problem('commit.index', `The commit was made, but git's index still lacks its changes: ${cause}`);
  }
  return { commit, paths: prepared.paths, leftOut: prepared.leftOut, ...(branch && { branch }) };
}
