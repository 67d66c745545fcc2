import { runGit } from '../branches/branch-work.ts';
import { Button } from '../controls/buttons.tsx';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { useAction } from '../state/use-action.ts';
import { askToRemove } from '../worktrees/removal.tsx';

/** Offers to leave the branch that has been merged into `base`. A task's worktree is removed with its task. */
export function AfterMerge({ sessionId, base }: { sessionId?: string; base: string }) {
  const inWorktree = useSession(({ state }) => state.worktree !== undefined);
  const isTask = useSession(({ state }) => state.taskId !== undefined);
  const { run, busy } = useAction({ alertOnFailure: true });
  if (isTask) return null;
  if (sessionId && inWorktree)
    return (
      <Button needs="worktree.remove" onClick={() => run(() => askToRemove(sessionId))}>
        Remove the worktree…
      </Button>
    );
  const switchAndPull = async () => {
    await call('branch.switch', { sessionId, name: base });
    // The pull works on the folder of the session that is on show.
    if (useSession.getState().id === sessionId) runGit('changes', 'branch.pull', {});
  };
  return (
    <Button needs="branch.switch" disabled={busy} onClick={() => run(switchAndPull)}>
      Switch to {base} and pull
    </Button>
  );
}
