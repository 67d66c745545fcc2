import { CopyButton } from '../controls/buttons.tsx';
import './worktrees.css';
import { GitBranch } from 'lucide-react';
import { useState } from 'react';
import { ChipMenu, type Choice } from '../controls/choices.tsx';
import { Modal } from '../modal/modal.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { showPage, useTasks } from '../tasks/state.ts';
import { usePlace } from './choice.ts';
import { MergeReview } from './merge-review.tsx';

const places: Choice<'project' | 'worktree'>[] = [
  { value: 'project', label: 'This folder', hint: 'Changes go straight into your files' },
  { value: 'worktree', label: 'New worktree', hint: 'A copy on its own branch, which you review and merge' },
];

export function PlacePicker() {
  const started = useSession((session) => session.id !== undefined);
  const { place } = usePlace();
  if (started) return null;
  const shown = places.find(({ value }) => value === place)?.label ?? '';
  return (
    <ChipMenu
      label="Work in"
      value={place}
      shown={shown}
      choices={places}
      onChange={(next) => usePlace.setState({ place: next })}
    />
  );
}

/** In a session that works in a worktree: its branch, and what can be done with it. */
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
        <button type="button" className="link" onClick={() => showPage({ name: 'task', id: task.id })}>
          Back to the task
        </button>
      ) : (
        <button
          type="button"
          className="link"
          title="Its work is saved on the branch first"
          onClick={() => attempt(call('worktree.remove', { sessionId }))}
        >
          Remove worktree
        </button>
      )}
      <button type="button" className="link" onClick={() => setReviewing(sessionId)}>
        Review and merge
      </button>
      {reviewing === sessionId && (
        <Modal size="sheet" title={`Merge ${branch}`} onClose={close}>
          <MergeReview sessionId={sessionId} flags={task?.attempts.at(-1)?.flags} onDone={close} />
        </Modal>
      )}
    </section>
  );
}
