import './worktrees.css';
import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { describeProblem, type ProblemData } from '../../src/protocol/problem.ts';
import { IconButton } from '../controls/buttons.tsx';
import { keepWhileComposing } from '../controls/keys.ts';

interface SheetProps {
  title: string;
  /** Shown in the header. */
  tools?: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/** A large dialog over the window. */
export function Sheet({ title, tools, onClose, children }: SheetProps) {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="settings-overlay" />
        <Dialog.Content className="settings sheet" aria-describedby={undefined} onEscapeKeyDown={keepWhileComposing}>
          <header className="row sheet-head">
            <Dialog.Title className="grow clip">{title}</Dialog.Title>
            {tools}
            <Dialog.Close asChild>
              <IconButton icon={X} label="Close" />
            </Dialog.Close>
          </header>
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** For the buttons of a sheet, whose failures are shown in it. */
export function useAction() {
  const [state, setState] = useState<{ busy?: boolean; problem?: ProblemData }>({});
  const [run] = useState(() => (work: () => Promise<unknown>): void => {
    setState({ busy: true });
    work().then(
      () => setState({}),
      (error) => setState({ problem: describeProblem(error) }),
    );
  });
  return { ...state, run };
}
