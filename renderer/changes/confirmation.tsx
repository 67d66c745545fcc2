import type { ReactNode } from 'react';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { closeModal, Modal, shownModal } from '../modal/modal.tsx';
import { useAction } from '../state/use-action.ts';

interface ConfirmationProps {
  title: string;
  /** The label of the button that goes ahead. */
  verb: string;
  disabled?: boolean;
  act(): Promise<unknown>;
  children: ReactNode;
}

/** Closes once `act` has succeeded, unless that showed another modal. After a failure it stays, with the cause. */
export function Confirmation({ title, verb, disabled, act, children }: ConfirmationProps) {
  const { busy, problem, run } = useAction();
  const goAhead = async () => {
    const asking = shownModal();
    await act();
    if (shownModal() === asking) closeModal();
  };
  return (
    <Modal title={title} onClose={() => busy || closeModal()}>
      <div className="modal-body">
        {children}
        {problem && <Callout level="error" text={problem.message} />}
      </div>
      <div className="row modal-foot">
        <Button disabled={busy} onClick={closeModal}>
          Cancel
        </Button>
        <Button primary disabled={disabled || busy} onClick={() => run(goAhead)}>
          {busy ? 'Working…' : verb}
        </Button>
      </div>
    </Modal>
  );
}
