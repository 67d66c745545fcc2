// One thing at a time stands beside the session: a diff, a file or a page.
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { isNarrow } from '../narrow/screen.ts';

export type OuterPane = 'sidebar' | 'side-panel';

interface Beside {
  /** Names what is shown. Content of the same kind is updated in place, and keeps its state. */
  kind?: string;
  content?: ReactNode;
  /** On a narrow screen, the sheet that a file was opened from, which Back returns to. */
  under?: Pick<Beside, 'kind' | 'content'>;
  /** The panes that have given way to it. They come back when it is closed. */
  folded: OuterPane[];
  /** The user has folded both, so they stay away however wide the window grows. */
  widened?: boolean;
  /** The keyboard was in a pane that has given way. */
  takesFocus?: boolean;
}

export const useBeside = create<Beside>(() => ({ folded: [] }));

/** In a window narrower than this, the pane gives way. */
const widthToStay: Record<OuterPane, number> = { sidebar: 1640, 'side-panel': 1280 };
/** What is left beside the session can still be read with one outer pane open, and with both. */
const leastWidths = [1100, 1340] as const;
const outerPanes = Object.keys(widthToStay) as OuterPane[];
const lackingRoom = () => outerPanes.filter((pane) => innerWidth < widthToStay[pane]);

/** `content` draws a `BesideFrame`. It stays until it is closed or replaced, or the user goes to another session. */
export function showBeside(kind: string, content: ReactNode): void {
  const before = useBeside.getState();
  const folded = before.kind ? before.folded : lackingRoom();
  const takesFocus = folded.some((pane) => document.activeElement?.closest(`.${pane}`));
  const covered = before.kind === kind ? before.under : before.kind && { kind: before.kind, content: before.content };
  const under = (isNarrow() && kind === 'file' && covered) || undefined;
  useBeside.setState({ kind, content, under, folded, takesFocus });
}

export const closeBeside = (): void => useBeside.setState({ folded: [] }, true);

export function closeTopSheet(): void {
  const { under } = useBeside.getState();
  if (under) useBeside.setState({ ...under, under: undefined });
  else closeBeside();
}

/** The user has asked for a pane. If it has given way, it comes back, and takes the place if there is no room for both. */
export function unfold(wanted: OuterPane): void {
  const { folded } = useBeside.getState();
  if (!folded.includes(wanted)) return;
  if (innerWidth < leastWidths[0]) closeBeside();
  else
    useBeside.setState({
      widened: false,
      folded: (innerWidth < leastWidths[1] ? outerPanes : folded).filter((pane) => pane !== wanted),
    });
}

export const widenBeside = (widened: boolean): void =>
  useBeside.setState({ widened, folded: widened ? outerPanes : lackingRoom() });

/** Panes give way as the window shrinks past these widths, and come back as it grows. */
export function followWindowWidth(): void {
  for (const width of [...Object.values(widthToStay), ...leastWidths])
    matchMedia(`(width < ${width}px)`).addEventListener('change', () => {
      const { kind, widened = false } = useBeside.getState();
      if (kind) widenBeside(widened);
    });
}
