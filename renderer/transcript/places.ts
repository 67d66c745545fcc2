// Where rows stand in the scrolling list.
import type { Place } from '../state/pages.ts';

export const rowElement = (list: HTMLElement, key: string | undefined) =>
  list.querySelector<HTMLElement>(`[data-row="${key}"]`);

/** Those of all rows that are drawn, from the top. */
export function placesIn(list: HTMLElement): Place[] {
  const { top } = list.getBoundingClientRect();
  return [...list.querySelectorAll<HTMLElement>('[data-row]')].map((row) => ({
    key: row.dataset.row ?? '',
    offset: row.getBoundingClientRect().top - top,
  }));
}

/** The first row that begins in view or below. Never the very first, which may grow into another as pages come. */
export function placeInView(list: HTMLElement): Place | undefined {
  const places = placesIn(list);
  return places.find(({ offset }, index) => index > 0 && offset >= 0) ?? places.at(-1);
}

export function returnTo(list: HTMLElement, { key, offset }: Place): void {
  const row = rowElement(list, key);
  const moved = row ? row.getBoundingClientRect().top - list.getBoundingClientRect().top - offset : 0;
  // Setting it at all would cut short a smooth scroll.
  if (Math.abs(moved) >= 1) list.scrollTop += moved;
}
