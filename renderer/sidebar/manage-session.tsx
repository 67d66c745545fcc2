// Renaming, archiving and deleting sessions. A sub-agent is archived or deleted only with its root.

import { type FormEvent, useEffect, useRef, useState } from 'react';
import { Button } from '../controls/buttons.tsx';
import { ExactCode } from '../controls/exact-text.tsx';
import { Confirmation } from '../modal/confirmation.tsx';
import { closeModal, Modal, showModal } from '../modal/modal.tsx';
import { attempt } from '../state/alert.ts';
import { call, onPush } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { openPath, openSession, useSessionList } from '../state/session-list.ts';
import { isBusy, type SessionNode } from '../state/session-tree.ts';

const quoted = (title: string) => `“${title || 'Untitled'}”`;

function CommandsThatEnd({ sessionId }: { sessionId: string }) {
  const commands = useSessionList(({ nodes }) => nodes.get(sessionId))?.commands ?? [];
  if (commands.length === 0) return null;
  return (
    <>
      <p>
        {commands.length === 1
          ? 'This command is still running, and will be ended:'
          : 'These commands are still running, and will be ended:'}
      </p>
      <ul className="plain-list">
        {commands.map(({ id, title, ports }) => (
          <li key={id} className="row">
            <ExactCode className="clip" text={title} />
            {ports.length > 0 && <small className="dim figure">port {ports.join(', ')}</small>}
          </li>
        ))}
      </ul>
    </>
  );
}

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
  else if (!isBusy(node) && node.commands.length === 0) attempt(archive(sessionId));
  else
    showModal(
      <Confirmation title="Stop and archive this session?" verb="Stop and archive" act={stopAndArchive}>
        {isBusy(node) && (
          <p>
            {quoted(title)} is {node.status === 'waiting' ? 'waiting for you' : 'still working'}. Its turn is
            interrupted, and what it has done so far stays.
          </p>
        )}
        <CommandsThatEnd sessionId={sessionId} />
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
      <CommandsThatEnd sessionId={sessionId} />
    </Confirmation>,
  );
}

function RenameForm({ id, initial }: { id: string; initial: string }) {
  const [title, setTitle] = useState(initial);
  const box = useRef<HTMLInputElement>(null);
  // The text is selected in a timer, because the modal moves the focus when it opens.
  useEffect(() => {
    const timer = setTimeout(() => box.current?.select());
    return () => clearTimeout(timer);
  }, []);
  const submit = (event: FormEvent) => {
    event.preventDefault();
    attempt(renameSession(id, title).then(closeModal));
  };
  return (
    <form onSubmit={submit}>
      <div className="stack modal-body">
        <input
          ref={box}
          className="field"
          aria-label="Title"
          value={title}
          onChange={({ target }) => setTitle(target.value)}
        />
      </div>
      <div className="row modal-foot">
        <Button onClick={closeModal}>Cancel</Button>
        <Button primary type="submit" disabled={!title.trim()}>
          Rename
        </Button>
      </div>
    </form>
  );
}

export function renameCurrentSession(): void {
  const { id, state } = useSession.getState();
  if (!id) return;
  showModal(
    <Modal title="Rename this session">
      <RenameForm id={id} initial={state.title} />
    </Modal>,
  );
}

/** Archives the open session's root, or restores it if it is already archived. */
export function archiveCurrentSession(): void {
  const [root] = openPath();
  if (root) toggleArchived(root);
}

export function deleteCurrentSession(): void {
  const [root] = openPath();
  if (root) askToDelete({ ...root.session, busy: isBusy(root) });
}
