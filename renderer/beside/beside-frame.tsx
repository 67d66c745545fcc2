import './beside.css';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../controls/buttons.tsx';
import { Modal } from '../modal/modal.tsx';
import { useNarrow } from '../narrow/screen.ts';
import { closeBeside } from './beside.ts';

interface BesideFrameProps {
  /** The region's name for screen readers. */
  label: string;
  title: ReactNode;
  /** Controls beside the title. */
  tools?: ReactNode;
  children: ReactNode;
}

/** A narrow screen has no room beside the session, so there it is a sheet. */
export function BesideFrame({ label, title, tools, children }: BesideFrameProps) {
  if (useNarrow())
    return (
      <Modal size="wide" title={title} tools={tools} onClose={closeBeside}>
        {children}
      </Modal>
    );
  return (
    <section className="pane beside" aria-label={label}>
      <div className="row beside-head">
        <h2 className="grow clip">{title}</h2>
        {tools}
        <IconButton icon={X} label="Close" onClick={closeBeside} />
      </div>
      {children}
    </section>
  );
}
