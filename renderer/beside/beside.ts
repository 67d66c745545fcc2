// One thing at a time stands beside the session: a diff, a file or a page.
import type { ReactNode } from 'react';
import { create } from 'zustand';

export type OuterPane = 'sidebar' | 'side-panel';

interface Beside {
  /** Names what is shown. Content of the same kind is updated in place, and keeps its state. */
  kind?: string;
  content?: ReactNode;
  /** The panes that have given way to it. They come back when it is closed. */
  folded: OuterPane[];
}

export const useBeside = create<Beside>(() => ({ folded: [] }));

/** In a window narrower than this, the pane gives way. */
const widthToStay: Record<OuterPane, number> = { sidebar: 1640, 'side-panel': 1280 };
/** What is left beside the session can still be read with one outer pane open, and with both. */
const leastWidths = [1100, 1340] as const;
const outerPanes = Object.keys(widthToStay) as OuterPane[];
const lackingRoom = () => outerPanes.filter((pane) => innerWidth < widthToStay[pane]);

/** `content` draws a `BesideFrame`. It stays until it is closed or replaced, or the user goes to another session. */
export const showBeside = (kind: string, content: ReactNode): void =>
  useBeside.setState((before) => ({ kind, content, folded: before.kind ? before.folded : lackingRoom() }));

export const closeBeside = (): void => useBeside.setState({ kind: undefined, content: undefined, folded: [] });

/** The user has asked for a pane. If it has given way, it comes back, and takes the place if there is no room for both. */
export function unfold(wanted: OuterPane): void {
  const { folded } = useBeside.getState();
  if (!folded.includes(wanted)) return;
  if (innerWidth < leastWidths[0]) closeBeside();
  else
    useBeside.setState({
      folded: (innerWidth < leastWidths[1] ? outerPanes : folded).filter((pane) => pane !== wanted),
    });
}

/** Folds whatever a window that has shrunk has no room for. */
export const fitBeside = (): void =>
  useBeside.setState(({ kind, folded }) => {
    const due = kind && innerWidth < leastWidths[1] ? lackingRoom().filter((pane) => !folded.includes(pane)) : [];
    return { folded: due.length > 0 ? [...folded, ...due] : folded };
  });

export const isWidened = ({ folded }: Beside): boolean => folded.length === outerPanes.length;

export const widenBeside = (wide: boolean): void => useBeside.setState({ folded: wide ? outerPanes : lackingRoom() });

export const canWiden = (): boolean => lackingRoom().length < outerPanes.length;
