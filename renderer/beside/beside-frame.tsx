import './beside.css';
import { Maximize2, Minimize2, X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useSidebarOpen, useSidePanelOpen } from '../app/outer-panes.ts';
import { IconButton } from '../controls/buttons.tsx';
import { Modal } from '../modal/modal.tsx';
import { useNarrow } from '../narrow/screen.ts';
import { closeBeside, closeTopSheet, useBeside, widenBeside } from './beside.ts';

interface BesideFrameProps {
  /** The region's name for screen readers. */
  label: string;
  title: ReactNode;
  /** Controls beside the title. */
  tools?: ReactNode;
  children: ReactNode;
}

function WidenButton() {
  const wide = useBeside(({ widened }) => widened);
  const open = [useSidebarOpen(), useSidePanelOpen()];
  if (!wide && !open.includes(true)) return null;
  return (
    <IconButton
      icon={wide ? Minimize2 : Maximize2}
      label={wide ? 'Bring the side panes back' : 'Widen'}
      onClick={() => widenBeside(!wide)}
    />
  );
}

/** When the frame closes with the keyboard in it, that goes back to where it came from. */
function useFocusReturn(): void {
  const [opener] = useState(document.activeElement);
  useEffect(
    () => () => {
      if (document.activeElement === document.body && opener instanceof HTMLElement)
        opener.focus({ preventScroll: true });
    },
    [opener],
  );
}

/** Otherwise the keyboard would fall to the message box, where Esc stops the turn. */
function adoptFocus(frame: HTMLElement | null): void {
  if (useBeside.getState().takesFocus && !frame?.contains(document.activeElement)) frame?.focus();
}

/** A narrow screen has no room beside the session, so there it is a sheet. */
export function BesideFrame({ label, title, tools, children }: BesideFrameProps) {
  useFocusReturn();
  if (useNarrow())
    return (
      <Modal size="wide" title={title} tools={tools} onClose={closeTopSheet}>
        {children}
      </Modal>
    );
  return (
    <section ref={adoptFocus} className="pane beside" aria-label={label} tabIndex={-1}>
      <div className="row beside-head">
        <h2 className="grow clip">{title}</h2>
        {tools}
        <WidenButton />
        <IconButton icon={X} label="Close" onClick={closeBeside} />
      </div>
      {children}
    </section>
  );
}
