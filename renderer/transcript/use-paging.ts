import { useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react';
import { seqOf } from '../../src/protocol/views/transcript-rows.ts';
import { useAudits } from '../audit/turn-audits.ts';
import { attempt } from '../state/alert.ts';
import type { Place } from '../state/pages.ts';
import { keepOnly, loadEarlier, loadLater, usePages } from '../state/pages.ts';
import { placeInView, placesIn, returnTo, watchList } from './places.ts';

/** A page loads when fewer than `load` pixels lie beyond the view. Rows further off than `drop` are dropped. */
const margins = { load: 1200, drop: 3000 };
/** This delay lets the visible rows be painted before another page is read. */
const restMs = 50;

function loadOrDropPages(list: HTMLElement): void {
  const { earlier, later } = usePages.getState();
  const { scrollTop, scrollHeight, clientHeight } = list;
  if (earlier && scrollTop < margins.load) attempt(loadEarlier());
  else if (later && scrollHeight - scrollTop - clientHeight < margins.load) attempt(loadLater());
  else {
    const places = placesIn(list);
    const first = places.findLast(({ offset }) => offset < -margins.drop);
    const last = places.find(({ offset }) => offset > clientHeight + margins.drop);
    keepOnly(first ? seqOf(first) : 0, last ? seqOf(last) : Number.POSITIVE_INFINITY);
  }
}

/**
 * Keeps only the rows near the view, and holds the view still as others come and go above it. `sought` gives the
 * place that the user has just been taken to, which must stay where it is when warnings and receipts arrive around it.
 */
export function usePaging(list: HTMLElement | null, sought: () => Place | undefined): void {
  const held = useRef<Place>(undefined);
  const holdSought = useEffectEvent(() => {
    held.current ??= sought();
  });
  useEffect(() => useAudits.subscribe(({ turns }, before) => turns !== before.turns && holdSought()), []);
  useEffect(
    () =>
      usePages.subscribe(({ transcript }, before) => {
        // The browser's own anchoring does nothing at the very top of a list.
        if (list && transcript.events[0] !== before.transcript.events[0]) held.current = placeInView(list);
      }),
    [list],
  );
  useLayoutEffect(() => {
    if (list && held.current) returnTo(list, held.current);
    held.current = undefined;
  });

  useEffect(() => {
    if (!list) return;
    const { soon, stop } = watchList(list, restMs, () => loadOrDropPages(list));
    soon();
    const unsubscribe = usePages.subscribe(soon);
    return () => {
      stop();
      unsubscribe();
    };
  }, [list]);
}
