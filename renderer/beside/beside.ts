// One thing at a time stands beside the session: a diff, a file or a page.
import type { ReactNode } from 'react';
import { create } from 'zustand';

interface Beside {
  /** Names what is shown. Content of the same kind is updated in place, and keeps its state. */
  kind?: string;
  content?: ReactNode;
}

export const useBeside = create<Beside>(() => ({}));

/** `content` draws a `BesideFrame`. It stays until it is closed or replaced, or the user goes to another session. */
export const showBeside = (kind: string, content: ReactNode): void => useBeside.setState({ kind, content });

export const closeBeside = (): void => useBeside.setState({ kind: undefined, content: undefined });
