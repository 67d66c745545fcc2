import '../settings/settings.css';
import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useMemo, useState } from 'react';
import { Virtuoso } from 'react-virtuoso';
import { CopyButton, IconButton } from '../controls/buttons.tsx';
import { Unread } from './panel-parts.tsx';

/** A line, or 2,000 characters of one: an image in base64 is a line of megabytes. */
const row = /[^\n]{1,2000}\n?|\n/gu;

interface TextSheetProps {
  title: string;
  text?: string;
  problem?: string;
  onClose(): void;
  /** Shown above the text. */
  children?: ReactNode;
}

/** A dialog for a text of any length. Only the rows in view are drawn. */
export function TextSheet({ title, text, problem, onClose, children }: TextSheetProps) {
  const rows = useMemo(() => text?.match(row) ?? [], [text]);
  const [opener] = useState(document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="settings-overlay" />
        <Dialog.Content
          className="settings sheet"
          aria-describedby={undefined}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <header className="row">
            <Dialog.Title className="grow">{title}</Dialog.Title>
            {text && <CopyButton text={text} label="Copy all of it" />}
            <IconButton icon={X} label="Close" onClick={onClose} />
          </header>
          {children}
          {text === undefined ? (
            <Unread problem={problem} />
          ) : (
            <Virtuoso
              className="long-text"
              role="document"
              aria-label={title}
              data={rows}
              itemContent={(_, line) => <pre>{line}</pre>}
            />
          )}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
