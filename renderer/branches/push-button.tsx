import { useEffect } from 'react';
import { counted } from '../../src/protocol/text/figures.ts';
import { Button } from '../controls/buttons.tsx';
import { onEvents } from '../state/use-engine-query.ts';
import { dismissOutcome, runGit, useBranch, useBranchWork, useOperation } from './branch-work.ts';
import { GitActivity } from './git-activity.tsx';

/** A success that has been shown here is not shown again elsewhere, or after the next message. A failure stays. */
function dismissNews(): void {
  const { place, done } = useBranchWork.getState();
  if (done && place === 'changes') dismissOutcome();
}

/** What git says takes a line of its own, so this belongs at the end of a row that wraps. */
export function PushButton({ sessionId }: { sessionId?: string }) {
  const { value: state, problem } = useBranch(sessionId);
  const operation = useOperation(sessionId);
  const { pending, place } = useBranchWork();
  const inChanges = Boolean(state ?? problem);
  useEffect(() => {
    useBranchWork.setState({ inChanges });
    const stop = onEvents('user.message')(dismissNews);
    return () => {
      stop();
      dismissNews();
      useBranchWork.setState({ inChanges: false });
    };
  }, [inChanges]);
  if (!inChanges) return null;
  const target = state?.remote && `${state.remote}/${state.remoteBranch}`;
  return (
    <>
      <Button
        needs="branch.push"
        disabled={pending || operation !== undefined}
        title={target && `Sends ${state.ahead > 0 ? counted(state.ahead, 'commit') : 'the branch'} to ${target}`}
        onClick={() => runGit('changes', 'branch.push', {})}
      >
        Push
      </Button>
      {place !== 'menu' && <GitActivity sessionId={sessionId} place="changes" />}
    </>
  );
}
