import './inbox.css';
import { Inbox as InboxIcon, X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { IconButton } from '../controls/buttons.tsx';
import { keepWhileComposing } from '../controls/keys.ts';
import { showInbox, useInbox } from '../state/inbox.ts';
import { WaitingItem } from './waiting-item.tsx';

export function InboxButton() {
  const count = useInbox(({ waiting }) => waiting.length);
  return (
    <button type="button" className="row list-item dim inbox-button" onClick={() => showInbox(true)}>
      <InboxIcon />
      <span className="grow">Inbox</span>
      {count > 0 && <small className="figure inbox-count">{count}</small>}
    </button>
  );
}

export function Inbox() {
  const { waiting, open } = useInbox();
  // A card that moves up under the pointer is mounted afresh, so that it ignores a click meant for the one before.
  const placed = waiting.map((item, place) => ({ item, key: `${place}:${item.approval.approvalId}` }));
  return (
    <Dialog.Root open={open} onOpenChange={showInbox}>
      <Dialog.Portal>
        <Dialog.Overlay className="inbox-overlay" />
        <Dialog.Content className="inbox" aria-describedby={undefined} onEscapeKeyDown={keepWhileComposing}>
          <div className="row inbox-head">
            <Dialog.Title>Inbox</Dialog.Title>
            <span className="grow dim">{waiting.length > 0 && `${waiting.length} waiting, oldest first`}</span>
            <Dialog.Close asChild>
              <IconButton icon={X} label="Close the inbox" />
            </Dialog.Close>
          </div>
          <div className="inbox-list">
            {placed.map(({ item, key }) => (
              <WaitingItem key={key} {...item} />
            ))}
            {waiting.length === 0 && (
              <div className="inbox-empty">
                <b>Nothing is waiting for you</b>
                <p className="dim">Approvals and questions from all of this project’s sessions gather here.</p>
              </div>
            )}
          </div>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
