import type { PullRequestView } from '../../src/protocol/pull-requests.ts';
import { Button } from '../controls/buttons.tsx';
import { attempt } from '../state/alert.ts';
import { useSession } from '../state/session.ts';
import { askToRemove } from '../worktrees/removal.tsx';

/** Offers to put away the branch whose pull request has been merged. */
export function AfterMerge({ sessionId }: { sessionId?: string; view: PullRequestView }) {
  const inWorktree = useSession(({ state }) => state.worktree !== undefined);
  if (sessionId && inWorktree)
    return (
      <Button needs="worktree.remove" onClick={() => attempt(askToRemove(sessionId))}>
        Remove the worktree…
      </Button>
    );
  return null;
}
