import './worktrees.css';
import { GitBranch } from 'lucide-react';
import { useState } from 'react';
import { CopyButton, LinkButton } from '../controls/buttons.tsx';
import { ChipMenu, type Choice } from '../controls/choices.tsx';
import { askFirst } from '../modal/confirmation.tsx';
import { Modal } from '../modal/modal.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { showPage, useTasks } from '../tasks/state.ts';
import { usePlace } from './choice.ts';
import { MergeReview } from './merge-review.tsx';
import { Removal } from './removal.tsx';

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

async function askToRemove(sessionId: string): Promise<void> {
  const preview = await call('worktree.previewRemoval', { sessionId });
  if (useSession.getState().id !== sessionId) return;
  askFirst({
    title: 'Remove this worktree?',
    verb: 'Remove',
    says: <Removal {...preview} />,
    act: () => call('worktree.remove', { sessionId }),
  });
}

/** In a session that works in a worktree, it shows the branch and offers to merge or remove it. */
export function WorktreeBar() {
  const sessionId = useSession((session) => session.id);
  const branch = useSession((session) => session.state.worktree?.branch);
  const task = useTasks(({ tasks }) => tasks.find(({ worktree }) => worktree.branch === branch));
  const [reviewing, setReviewing] = useState<string>();
  if (!sessionId || !branch) return null;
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
      <LinkButton onClick={() => setReviewing(sessionId)}>Review and merge</LinkButton>
      {reviewing === sessionId && (
        <Modal size="sheet" title={`Merge ${branch}`} onClose={close}>
          <MergeReview sessionId={sessionId} flags={task?.attempts.at(-1)?.flags} onDone={close} />
        </Modal>
      )}
    </section>
  );
}
