import { line, lineIfAny } from '../../platform/git.ts';
import { Problem } from '../../protocol/problem.ts';
import { counted } from '../../protocol/text/figures.ts';
import { failure } from './failures.ts';
import { expectNoneInTheWay, moveFiles } from './move-files.ts';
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
    const { said } = await operation.git('switch', '--quiet', '--no-track', '--create', name);
    const { branch } = (await readDetails(operation.repository)).state;
    if (branch !== name) throw failure('branch.failed', `${name} was not created.`, said);
    return { text: `Created ${name}, and switched to it.` };
  });

/** git leaves such commits behind with no more than a warning. */
async function expectNoLooseCommits({ repository }: Operation): Promise<void> {
  const { branch, head } = (await readDetails(repository)).state;
  if (branch || !head) return;
  const loose = Number(
    await line(repository.git(['rev-list', '--count', head, '--not', '--branches', '--remotes', '--tags'])),
  );
  if (loose === 0) return;
  const why = `A switch would leave behind ${counted(loose, 'commit')} that no branch has.`;
  throw new Problem('branch.detached', `${why} Create a branch here first.`);
}

interface SwitchRequest {
  sessionId?: string;
  name: string;
  remote?: string;
}

/** Uncommitted work comes along, unless the other branch differs in the same files. */
export const switchBranch = (caller: GitCaller, { sessionId, name, remote }: SwitchRequest) =>
  operate(caller, sessionId, 'switch', async (operation) => {
    const { repository } = operation;
    expectOwnFolder(operation);
    const branches = (await listBranches(repository)).filter((one) => one.name === name && !name.startsWith('-'));
    const found = branches.find((one) => !one.remote || one.remote === (remote ?? one.remote));
    const ref = found?.remote ? `refs/remotes/${found.remote}/${name}` : `refs/heads/${name}`;
    const to = found && (await repository.resolve(ref));
    if (!to) throw new Problem('branch.unknown', `There is no branch ${name}. Fetch, if it is new on a remote.`);
    if (found.current) return { text: `You are on ${name} already.` };
    if (found.worktree) {
      const way = 'Work on it there, or remove that worktree first.';
      throw new Problem('branch.elsewhere', `${name} is checked out in the worktree ${found.worktree}. ${way}`);
    }
    await expectNoLooseCommits(operation);
    const text = await moveFiles(operation, to, async (git) => {
      const target = found.remote ? ['--create', name, '--track', ref] : ['--no-guess', name];
      const result = await git('switch', '--quiet', '--no-overwrite-ignore', ...target);
      if (result.ok) return `Switched to ${name}.`;
      if ((await readDetails(repository)).state.branch === name)
        throw failure('branch.hook', `Switched to ${name}, but your post-checkout hook failed.`, result.said);
      const nothingDone = `The switch to ${name} was not made.`;
      expectNoneInTheWay(result, nothingDone);
      throw failure('branch.failed', nothingDone, result.said);
    });
    return { text };
  });
