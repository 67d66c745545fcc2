// Find in the viewed file. The source and rendered Markdown each count their own matches, and share the rest.
import { useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { isMac } from '../controls/keys.ts';
import { FindRow } from '../search/find-row.tsx';
import { selectedQuery } from '../search/finding.ts';
import { bringIntoView, paintMatches } from '../search/highlights.ts';

/** The list measures its rows for a few frames after a jump. */
const settlingFrames = 5;

export type Find = ReturnType<typeof useFind>;

export function useFind(giveFocusBack: () => void) {
  const [state, setState] = useState({ typed: '', steps: 0, isOpen: false });
  const box = useRef<HTMLInputElement>(null);
  const open = () => {
    const typed = selectedQuery()?.query ?? state.typed;
    flushSync(() => setState({ typed, steps: typed === state.typed ? state.steps : 0, isOpen: true }));
    box.current?.select();
  };
  const close = () => {
    giveFocusBack();
    setState({ ...state, isOpen: false });
  };
  const step = (by: number) => setState({ ...state, steps: state.steps + by });
  const next = isMac ? 'Mod+g' : 'F3';
  const previous = isMac ? 'Mod+Shift+g' : 'Shift+F3';
  return {
    ...state,
    query: state.isOpen ? state.typed.trim() : '',
    box,
    open,
    close,
    step,
    type: (typed: string) => setState({ typed, steps: 0, isOpen: true }),
    keys: { 'Mod+f': open, ...(state.isOpen && { Escape: close, [next]: () => step(1), [previous]: () => step(-1) }) },
  };
}

/** The match that lies `steps` after the one at `first`, going round at either end. */
export const stepped = (first: number, steps: number, count: number): number =>
  count === 0 ? 0 : (((first + steps) % count) + count) % count;

export function FindInFile({
  find,
  count,
  current,
  more,
}: {
  find: Find;
  count: number;
  current: number;
  more?: boolean;
}) {
  if (!find.isOpen) return null;
  const tally = count > 0 ? `${current + 1} of ${count.toLocaleString('en')}${more ? '+' : ''}` : 'No matches';
  return (
    <search className="find-bar" aria-label="Find in the file" data-takes-escape>
      <FindRow
        ref={find.box}
        placeholder="Find in this file"
        query={find.typed}
        tally={find.query && tally}
        none={count === 0}
        onType={find.type}
        onStep={find.step}
        onClose={find.close}
      />
    </search>
  );
}

/**
 * Keeps the matches that `look` finds painted while what is under `root` changes. The current one is brought into view
 * once for each `look`, as soon as it is drawn.
 */
export function usePaintedMatches(
  root: HTMLElement | null,
  look?: (root: HTMLElement) => { all: Range[]; current?: Range },
) {
  useEffect(() => {
    if (!root || !look) return;
    let settling = settlingFrames;
    let frame = 0;
    const paint = () => {
      cancelAnimationFrame(frame);
      const { all, current } = look(root);
      paintMatches('viewer-', all, current);
      if (!current || settling-- <= 0) return;
      bringIntoView(current);
      frame = requestAnimationFrame(paint);
    };
    const changes = new MutationObserver(paint);
    changes.observe(root, { subtree: true, childList: true, characterData: true });
    paint();
    return () => {
      changes.disconnect();
      cancelAnimationFrame(frame);
      paintMatches('viewer-', []);
    };
  }, [root, look]);
}
