// Renaming, archiving and deleting a session, with the questions that they need.
import { Confirmation } from '../changes/confirmation.tsx';
import { showModal } from '../modal/modal.tsx';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { openPath, openSession } from '../state/session-list.ts';
import { isBusy, type SessionNode } from '../state/session-tree.ts';

const quoted = (title: string) => `“${title || 'Untitled'}”`;

export const renameSession = (sessionId: string, title: string): Promise<void> =>
  call('session.rename', { sessionId, title });

async function archive(sessionId: string): Promise<void> {
  await call('session.archive', { sessionId, archived: true });
  if (openPath()[0]?.session.id === sessionId) openSession(undefined);
}

export function toggleArchived(node: SessionNode): void {
  const { id: sessionId, title, archived } = node.session;
  const stopAndArchive = () => call('session.interrupt', { sessionId }).then(() => archive(sessionId));
  if (archived) attempt(call('session.archive', { sessionId, archived: false }));
  else if (!isBusy(node)) attempt(archive(sessionId));
  else
    showModal(
      <Confirmation title="Stop and archive this session?" verb="Stop and archive" act={stopAndArchive}>
        <p>
          {quoted(title)} is {node.status === 'waiting' ? 'waiting for you' : 'still working'}. Its turn is interrupted,
          and what it has done so far stays.
        </p>
      </Confirmation>,
    );
}

/** Resolves as soon as the session is gone. Freeing the space of a long one takes longer. */
async function deleteSession(sessionId: string, onFreed?: () => void): Promise<void> {
  let stop = () => {};
  const gone = new Promise<void>((resolve) => {
    stop = onPush('deleted', ({ sessionIds }) => sessionIds.includes(sessionId) && resolve());
  });
  const freed = call('session.delete', { sessionId });
  await Promise.race([gone, freed]).finally(stop);
  attempt(freed.finally(onFreed));
}

export function askToDelete(
  { id: sessionId, title, busy }: { id: string; title: string; busy: boolean },
  onFreed?: () => void,
): void {
  const act = async () => {
    if (busy) await call('session.interrupt', { sessionId });
    await deleteSession(sessionId, onFreed);
  };
  showModal(
    <Confirmation title="Delete this session?" verb={busy ? 'Stop and delete' : 'Delete'} act={act}>
      <p>
        {quoted(title)} is deleted for good, with its sub-agents, images, saved output and checkpoints. Your files stay
        as they are, and its changes can no longer be undone here.
      </p>
    </Confirmation>,
  );
}
