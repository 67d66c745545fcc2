import type { BranchState } from '../../protocol/commands/branches.ts';
import { Problem } from '../../protocol/problem.ts';
import { counted } from '../../protocol/text/figures.ts';
import { detached, failure, noRemote, remoteFailure } from './failures.ts';
import { type GitCaller, type GitResult, operate } from './operation.ts';
import { readDetails } from './read.ts';

interface PushRequest {
  sessionId?: string;
  remote?: string;
  toDefault?: boolean;
}

function targetOf({ branch, head, remotes, remote, remoteBranch }: BranchState) {
  if (!branch) throw detached();
  if (!head) throw new Problem('branch.empty', `${branch} has no commit yet. Commit something first.`);
  if (remotes.length === 0) throw noRemote();
  if (remote && remoteBranch) return { branch, remote, remoteBranch };
  throw new Problem('branch.which-remote', `Choose the remote that ${branch} goes to: ${remotes.join(', ')}.`);
}

function refusal({ stdout, said: all }: GitResult, remote: string, target: string): Problem {
  const said = all.replace(/^(Done|error: failed to push some refs.*)$/gm, '').trim();
  if (/^!\t.*\t\[rejected\]/m.test(stdout)) {
    const why = `Nothing was pushed, since ${target} has commits that you lack.`;
    return new Problem('branch.behind', `${why} Pull them, and push again. Sightline never forces a push.`);
  }
  if (/^!\t.*\t\[remote rejected\]/m.test(stdout)) {
    const way = 'If the branch is protected, create another and push that.';
    return failure('branch.refused', `${remote} refused the push. ${way}`, said);
  }
  // Git names no hook that fails. It has then reached the remote, and yet reports on no branch.
  if (/^error: failed to push some refs/m.test(all) && !/^(fatal: |!\t)/m.test(all))
    return failure('branch.hook', 'Your pre-push hook stopped the push. Mend what it reports, and push again.', said);
  return remoteFailure(remote, said) ?? failure('branch.failed', `The push to ${target} failed.`, said);
}

/** Sends the current branch, and never forces. */
export const pushBranch = (caller: GitCaller, { sessionId, remote: chosen, toDefault }: PushRequest) =>
  operate(caller, sessionId, 'push', async (operation) => {
    const { repository } = operation;
    const { state, lacksUpstream } = await readDetails(repository, chosen);
    const { branch, remote, remoteBranch } = targetOf(state);
    const target = `${remote}/${remoteBranch}`;
    const commits = counted(state.ahead, 'commit');
    // It asks even with nothing ahead, since that count is only as good as the last fetch.
    if (remoteBranch === state.defaultBranch && !toDefault) {
      const what = state.ahead > 0 ? commits : branch;
      throw new Problem('branch.default', `${remoteBranch} is the default branch. Push ${what} straight to ${target}?`);
    }
    // Naming both ends keeps a forcing refspec in the remote's settings from applying.
    const refspec = `refs/heads/${branch}:refs/heads/${remoteBranch}`;
    const options = ['--porcelain', '--progress', ...(lacksUpstream ? ['--set-upstream'] : [])];
    const result = await operation.git('push', ...options, '--', remote, refspec);
    if (!result.ok) throw refusal(result, remote, target);
    // A clone of a single branch keeps no track of any other, and so would never count this one as pushed.
    if (!(await repository.resolve(`refs/remotes/${target}`)))
      await repository.git(['update-ref', `refs/remotes/${target}`, `refs/heads/${branch}`]);
    const flag = result.stdout.split('\n').find((row) => row.includes(`\t${refspec}\t`))?.[0];
    const sent = `Pushed ${state.ahead > 0 ? commits : branch} to ${flag === '*' ? 'the new branch ' : ''}${target}.`;
    return { text: flag === '=' ? `${target} already has every commit.` : sent, remote, remoteBranch };
  });
