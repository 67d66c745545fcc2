import { type ReactNode, useState } from 'react';
import { describeProblem } from '../../src/protocol/problem.ts';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { closeModal, Modal, shownModal } from '../modal/modal.tsx';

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
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const goAhead = async () => {
    setBusy(true);
    setProblem(undefined);
    const asking = shownModal();
    await act().then(
      () => shownModal() === asking && closeModal(),
      (error) => setProblem(describeProblem(error).message),
    );
    setBusy(false);
  };
  return (
    <Modal title={title} onClose={() => busy || closeModal()}>
      <div className="modal-body">
        {children}
        {problem && <Callout level="error" text={problem} />}
      </div>
      <div className="row modal-foot">
        <Button disabled={busy} onClick={closeModal}>
          Cancel
        </Button>
        <Button primary disabled={disabled || busy} onClick={goAhead}>
          {busy ? 'Working…' : verb}
        </Button>
      </div>
    </Modal>
  );
}
