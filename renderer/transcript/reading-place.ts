// Where the user was reading in each session that they left away from its end.
import type { ShownRow } from '../../src/protocol/transcript-rows.ts';

/** By the row at the top, since heights above it are only estimates when the list is drawn again. */
const places = new Map<string | undefined, { key: string; offset: number }>();

/** With no `scroller`, the session opens at its end next time. */
export function notePlace(sessionId: string | undefined, rows: ShownRow[], scroller: HTMLElement | undefined): void {
  places.delete(sessionId);
  if (!scroller) return;
  const { top } = scroller.getBoundingClientRect();
  const drawn = [...scroller.querySelectorAll<HTMLElement>('[data-item-index]')];
  const first = drawn.find((element) => element.getBoundingClientRect().bottom > top) ?? drawn.at(-1);
  const row = rows[Number(first?.dataset.itemIndex)];
  if (first && row) places.set(sessionId, { key: row.key, offset: top - first.getBoundingClientRect().top });
}

export function placeIn(sessionId: string | undefined, rows: ShownRow[]) {
  const place = places.get(sessionId);
  const index = rows.findIndex(({ key }) => key === place?.key);
  return place && index >= 0 ? { index, offset: place.offset, align: 'start' as const } : undefined;
}
