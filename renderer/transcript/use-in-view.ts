import { useEffect } from 'react';
import { create } from 'zustand';
import { seqOf } from '../../src/protocol/views/transcript-rows.ts';
import { placesIn, watchList } from './places.ts';

/** The events of the first row in view, and of the row that the user is taken to be reading. */
export const useInView = create(() => ({ first: 0, read: Number.POSITIVE_INFINITY }));

const restMs = 80;

/** The row being read is the one that was jumped to while that is in view, or else the last or the middle one. */
function measure(list: HTMLElement, revealedKey: string | undefined): void {
  const { scrollTop, scrollHeight, clientHeight } = list;
  const places = placesIn(list);
  const rowAt = (depth: number) => places.findLast(({ offset }) => offset <= depth) ?? places[0];
  const top = rowAt(0);
  if (!top) return;
  const sought = places.find(({ key, offset }) => key === revealedKey && offset >= top.offset && offset < clientHeight);
  const atEnd = scrollHeight - scrollTop - clientHeight < 8;
  const row = sought ?? (atEnd ? places.at(-1) : rowAt(Math.min(scrollTop, clientHeight / 2))) ?? top;
  const [first, read] = [seqOf(top), seqOf(row)];
  useInView.setState((before) => (before.first === first && before.read === read ? before : { first, read }));
}

/** Keeps `useInView` current as the list scrolls and grows. */
export function useMeasuredView(list: HTMLElement | null, revealedKey: string | undefined): void {
  useEffect(() => {
    if (list) return watchList(list, restMs, () => measure(list, revealedKey)).stop;
  }, [list, revealedKey]);
}
