import { lineIfAny } from '../../platform/git.ts';
import { Problem } from '../../protocol/problem.ts';
import { failure } from './failures.ts';
import { type GitCaller, type Operation, operate } from './operation.ts';
import { listBranches, readDetails } from './read.ts';

/** Merging and removing a session's worktree go by the branch that it was made with. */
function expectOwnFolder({ workdir, caller }: Operation): void {
  if (workdir.root === caller.project.root) return;
  const way = "Start a session in the project's own folder to work on another.";
  throw new Problem('branch.worktree', `This session's worktree stays on its own branch. ${way}`);
}

async function expectNewName({ repository }: Operation, name: string): Promise<void> {
  const isValid =
    !/^(-|refs\/|(HEAD|@)$)|\0/.test(name) &&
    (await lineIfAny(repository.git(['check-ref-format', `refs/heads/${name}`]))) !== undefined;
  if (!isValid) {
    const way = 'Use letters, digits, hyphens and slashes, as in fix/retry-webhooks.';
    throw new Problem('branch.name', `"${name}" cannot be the name of a branch. ${way}`);
  }
  for (const { name: other, remote } of await listBranches(repository)) {
    const taken = remote ? `${remote}/${other}` : other;
    if (name === other || name === taken)
      throw new Problem('branch.exists', `${taken} exists already. Switch to it, or choose another name.`);
    if (!remote && (other.startsWith(`${name}/`) || name.startsWith(`${other}/`)))
      throw new Problem('branch.exists', `git cannot have both ${other} and ${name}. Choose another name.`);
  }
}

/** Starts a branch at HEAD and switches to it. Uncommitted work comes along, and no file changes. */
export const createBranch = (caller: GitCaller, { sessionId, name }: { sessionId?: string; name: string }) =>
  operate(caller, sessionId, 'create', async (operation) => {
    expectOwnFolder(operation);
    await expectNewName(operation, name);
    const { ok, said } = await operation.git('switch', '--quiet', '--no-track', '--create', name);
    if (!ok && (await readDetails(operation.repository)).state.branch !== name)
      throw failure('branch.failed', `${name} was not created.`, said);
    return { text: `Created ${name}, and switched to it.` };
  });
