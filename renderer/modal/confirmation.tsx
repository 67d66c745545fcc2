import type { ReactNode } from 'react';
import { Button } from '../controls/buttons.tsx';
import { Callout } from '../controls/callout.tsx';
import { useAction } from '../state/use-action.ts';
import { closeModal, Modal, showModal, shownModal } from './modal.tsx';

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
      <div className="stack modal-body">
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

interface Question {
  title: string;
  verb: string;
  /** Tells the user what will be lost and what will stay. */
  says: ReactNode;
  act(): unknown;
}

/** Every destructive action is confirmed through this. If `act` fails, the dialog stays open and shows why. */
export function askFirst({ title, verb, says, act }: Question): void {
  showModal(
    <Confirmation title={title} verb={verb} act={async () => act()}>
      {typeof says === 'string' ? <p>{says}</p> : says}
    </Confirmation>,
  );
}
