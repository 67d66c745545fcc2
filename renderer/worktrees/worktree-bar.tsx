import './worktrees.css';
import { GitBranch } from 'lucide-react';
import { useState } from 'react';
import { showPanel } from '../app/outer-panes.ts';
import { CopyButton, LinkButton } from '../controls/buttons.tsx';
import { ChipMenu, type Choice } from '../controls/choices.tsx';
import { Modal } from '../modal/modal.tsx';
import { useSessionPull } from '../pull-requests/session-pulls.ts';
import { useBranchPull } from '../pull-requests/state.ts';
import { attempt } from '../state/alert.ts';
import { useSession } from '../state/session.ts';
import { showPage, useTasks } from '../tasks/state.ts';
import { usePlace } from './choice.ts';
import { MergeReview } from './merge-review.tsx';
import { askToRemove } from './removal.tsx';

const places: Choice<'project' | 'worktree'>[] = [
  { value: 'project', label: 'This folder', hint: 'Changes go straight into your files' },
  { value: 'worktree', label: 'New worktree', hint: 'A copy on its own branch, which you review and merge' },
];

export function PlacePicker() {
  const started = useSession((session) => session.id !== undefined);
  const { place } = usePlace();
  if (started) return null;

  return <ChipMenu label="Work in" value={place} choices={places} onChange={(place) => usePlace.setState({ place })} />;
}

/** In a session that works in a worktree, it shows the branch and offers to merge or remove it. */
export function WorktreeBar() {
  const sessionId = useSession((session) => session.id);
  const branch = useSession((session) => session.state.worktree?.branch);
  const task = useTasks(({ tasks }) => tasks.find(({ worktree }) => worktree.branch === branch));
  const [reviewing, setReviewing] = useState<string>();
  const pull = useSessionPull(sessionId);
  const isMerged = branch !== undefined && pull?.state === 'merged';
  const local = useBranchPull(sessionId, isMerged).value?.view?.local;
  if (!sessionId || !branch) return null;
  const hasWork = !isMerged || (local && (local.ahead !== 0 || local.uncommitted.length > 0));
  const onForge = pull && pull.state !== 'closed';
  const close = () => setReviewing(undefined);
  return (
    <section className="worktree-bar row" aria-label="Worktree">
      <GitBranch />
      <span className="row grow">
        <code className="clip" title={branch}>
          {branch}
        </code>
        <CopyButton small text={branch} label="Copy the branch’s name" />
      </span>
      {task ? (
        <LinkButton onClick={() => showPage({ name: 'task', id: task.id })}>Back to the task</LinkButton>
      ) : (
        <LinkButton onClick={() => attempt(askToRemove(sessionId))}>Remove worktree</LinkButton>
      )}
      {hasWork && (
        <LinkButton onClick={() => setReviewing(sessionId)}>
          {onForge ? 'Merge locally' : 'Review and merge'}
        </LinkButton>
      )}
      {onForge && (
        <LinkButton onClick={() => showPanel('changes')}>
          Pull request {pull.number} {pull.state}
        </LinkButton>
      )}
      {reviewing === sessionId && (
        <Modal size="sheet" title={`Merge ${branch}`} onClose={close}>
          <MergeReview sessionId={sessionId} flags={task?.attempts.at(-1)?.flags} onDone={close} />
        </Modal>
      )}
    </section>
  );
}
