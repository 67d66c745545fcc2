import { type ReactNode, useMemo } from 'react';
import { Virtuoso } from 'react-virtuoso';
import { CopyButton } from '../controls/buttons.tsx';
import { LoadingOrError } from '../controls/callout.tsx';
import { Modal } from '../modal/modal.tsx';

/** A row is a line or at most 2,000 characters of one, since an image in base64 is a line of megabytes. */
const row = /[^\n]{1,2000}\n?|\n/gu;

interface TextSheetProps {
  title: string;
  text?: string;
  problem?: string;
  onClose(): void;
  children?: ReactNode;
}

/** A dialog for a text of any length. Only the rows in view are drawn. */
export function TextSheet({ title, text, problem, onClose, children }: TextSheetProps) {
  const rows = useMemo(() => text?.match(row) ?? [], [text]);
  const copy = text && <CopyButton text={text} label="Copy all of it" />;
  return (
    <Modal title={title} size="sheet" tools={copy} onClose={onClose}>
      {children}
      {text === undefined ? (
        <LoadingOrError problem={problem} />
      ) : (
        <Virtuoso
          className="long-text"
          role="document"
          aria-label={title}
          data={rows}
          itemContent={(_, line) => <pre>{line}</pre>}
        />
      )}
    </Modal>
  );
}
