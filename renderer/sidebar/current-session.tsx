// Actions on the session on show. Each does nothing in a new session, and a sub-agent is archived or deleted with its root.
import { type FormEvent, useEffect, useRef, useState } from 'react';
import { Button } from '../controls/buttons.tsx';
import { closeModal, Modal, showModal } from '../modal/modal.tsx';
import { attempt } from '../state/alert.ts';
import { useSession } from '../state/session.ts';
import { openPath } from '../state/session-list.ts';
import { isBusy } from '../state/session-tree.ts';
import { askToDelete, renameSession, toggleArchived } from './housekeeping.tsx';

function RenameForm({ id, initial }: { id: string; initial: string }) {
  const [title, setTitle] = useState(initial);
  const box = useRef<HTMLInputElement>(null);
  // After the modal has placed the focus.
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
      <div className="modal-body">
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

/** Restores it if it is archived. */
export function archiveCurrentSession(): void {
  const [root] = openPath();
  if (root) toggleArchived(root);
}

export function deleteCurrentSession(): void {
  const [root] = openPath();
  if (root) askToDelete({ ...root.session, busy: isBusy(root) });
}
