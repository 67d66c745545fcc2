import { useEffect, useState } from 'react';
import type { ListRange } from 'react-virtuoso';
import { type ShownRow, seqOf } from '../../src/protocol/transcript-rows.ts';
import { attempt } from '../state/alert.ts';
import { loadEarlier, loadLater, trimBefore, usePages } from '../state/pages.ts';
import { useSession } from '../state/session.ts';

/** The list's numbers must stay positive, however many rows are put in front. */
const firstNumber = 100_000_000;
/** Trimming leaves this many rows above those that are drawn, or they would be asked for again at once. */
const spareRows = 10;

/** The number of the first row, such that rows keep theirs as others come and go in front. The list holds its place by it. */
function useFirstNumber(rows: ShownRow[]): number {
  const [known, setKnown] = useState({ rows, first: firstNumber });
  if (rows === known.rows) return known.first;
  let first = known.first;
  if (rows[0]?.key !== known.rows[0]?.key) {
    const before = new Map(known.rows.map(({ key }, index) => [key, index]));
    const index = rows.findIndex(({ key }) => before.has(key));
    if (index >= 0) first += (before.get(rows[index]?.key ?? '') ?? 0) - index;
  }
  setKnown({ rows, first });
  return first;
}

/** Loads the next page as the list nears either end of its rows, and drops old ones while it follows a run. */
export function usePaging(rows: ShownRow[], following: boolean) {
  const firstItemIndex = useFirstNumber(rows);
  const [drawn, rangeChanged] = useState<ListRange>();
  useEffect(() => {
    if (!drawn) return;
    const { earlier, later } = usePages.getState();
    const above = drawn.startIndex - firstItemIndex;
    const spare = rows[above - spareRows];
    if (earlier && above <= 0) attempt(loadEarlier());
    else if (later && drawn.endIndex - firstItemIndex >= rows.length - 1) attempt(loadLater());
    else if (following && spare) {
      const { approvals, openCalls } = useSession.getState().state;
      trimBefore(Math.min(seqOf(spare), ...[...approvals, ...openCalls].map(({ seq }) => seq)));
    }
  }, [drawn, rows, firstItemIndex, following]);
  return { firstItemIndex, rangeChanged };
}
