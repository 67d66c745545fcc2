// Where the user was reading in each session that they left away from its end.
import { type ShownRow, seqOf } from '../../src/protocol/transcript-rows.ts';

/** By the row at the top, since heights above it are only estimates when the list is drawn again. */
const places = new Map<string | undefined, { key: string; seq: number; offset: number }>();

/** With no `scroller`, the session opens at its end next time. */
export function notePlace(sessionId: string | undefined, rows: ShownRow[], scroller: HTMLElement | undefined): void {
  places.delete(sessionId);
  if (!scroller) return;
  const { top } = scroller.getBoundingClientRect();
  const drawn = [...scroller.querySelectorAll<HTMLElement>('[data-index]')];
  const first = drawn.find((element) => element.getBoundingClientRect().bottom > top) ?? drawn.at(-1);
  const row = rows[Number(first?.dataset.index)];
  if (first && row)
    places.set(sessionId, { key: row.key, seq: seqOf(row), offset: top - first.getBoundingClientRect().top });
}

export const placeIn = (sessionId: string | undefined) => places.get(sessionId);
