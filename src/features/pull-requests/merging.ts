// What the user must know before a pull request is merged.
import type { ForgeCheck } from '../../protocol/forge.ts';
import type { PullRequestView } from '../../protocol/pull-requests.ts';
import { counted, listed } from '../../protocol/text/figures.ts';

const are = (count: number) => (count === 1 ? 'is' : 'are');

/** `warnings` are those that stand in the session. */
export function cautionsOf({ pull, checks, threads, local }: PullRequestView, warnings: string[]): string[] {
  const named = (wanted: ForgeCheck['status']) =>
    checks.flatMap(({ status, name }) => (status === wanted ? `“${name}”` : []));
  const [failed, running] = [named('failed'), named('running')];
  const open = threads.filter(({ standing }) => standing === 'open').length;
  const answered = threads.filter(({ standing, path }) => standing === 'answered' && path).length;
  const objectors = threads.flatMap(({ verdict, resolved, comments }) =>
    verdict === 'changes-requested' && !resolved ? (comments[0]?.author ?? []) : [],
  );
  const { ahead = 0, behind, uncommitted } = local;
  return [
    pull.blocked === true && `It does not meet the rules of ${pull.base}, so merging bypasses them or is refused.`,
    failed.length > 0 && `${counted(failed.length, 'check')} failed: ${listed(failed)}.`,
    running.length > 0 &&
      `${counted(running.length, 'check')} ${are(running.length)} still running: ${listed(running)}.`,
    objectors.length > 0 && `${listed([...new Set(objectors)])} asked for changes.`,
    open > 0 && `${counted(open, 'review comment')} ${are(open)} open.`,
    answered > 0 && `${counted(answered, 'review comment')} ${are(answered)} answered, and not resolved.`,
    ...warnings.map((text) => `A warning stands: ${text}`),
    ahead > 0 && `${counted(ahead, 'local commit')} ${are(ahead)} not pushed, and would not be merged.`,
    behind && 'The pull request has commits that this folder lacks, and they would be merged too.',
    uncommitted.length > 0 && `The uncommitted changes in ${listed(uncommitted)} would not be merged.`,
  ].filter((caution) => caution !== false);
}

export function obstacleOf({ pull: { number, state, draft, mergeable, base } }: PullRequestView): string | undefined {
  if (state !== 'open') return `Pull request ${number} is ${state} already.`;
  if (draft) return 'It is a draft. Mark it as ready for review on its page.';
  if (mergeable === false) return `It conflicts with ${base}. Merge ${base} into the branch, resolve that, and push.`;
}
