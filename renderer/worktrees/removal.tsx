import type { RemovalPreview } from '../../src/protocol/events/tasks.ts';
import { closeBeside } from '../beside/beside.ts';
import { showChanges } from '../changes/review-choice.ts';
import { ExactText } from '../controls/exact-text.tsx';
import { askFirst } from '../modal/confirmation.tsx';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';

function Paths({ heading, paths }: { heading: string; paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <section aria-label={heading}>
      <b>{heading}</b>
      <ul className="plain-list mono removal-paths">
        {paths.map((path) => (
          <li key={path}>
            <ExactText text={path} />
          </li>
        ))}
      </ul>
    </section>
  );
}

/** What becomes of a worktree's folder, branch and ignored files. */
export function Removal({ open, branch, setAside, deleted }: RemovalPreview) {
  return (
    <>
      <p>
        {open ? 'Its folder is removed, and the commands that run in it are ended. ' : 'It has no folder on disk. '}
        {branch ? (
          <>
            The work that is not merged stays on the branch <code>{branch}</code>.
          </>
        ) : (
          'It has no work that is not merged, so no branch is kept.'
        )}
      </p>
      <Paths heading="Deleted for good, with all that is in them" paths={deleted} />
      <Paths heading="Moved to the set-aside folder of Sightline’s data" paths={setAside} />
    </>
  );
}

export async function askToRemove(sessionId: string): Promise<void> {
  const preview = await call('worktree.previewRemoval', { sessionId });
  if (useSession.getState().id !== sessionId) return;
  askFirst({
    title: 'Remove this worktree?',
    verb: 'Remove',
    says: <Removal {...preview} />,
    async act() {
      await call('worktree.remove', { sessionId });
      if (useSession.getState().id !== sessionId) return;
      closeBeside();
      showChanges({});
    },
  });
}
