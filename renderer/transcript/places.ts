// Measuring and restoring the positions of rows in the scrolling list.
import type { Place } from '../state/pages.ts';

export const rowElement = (list: HTMLElement, key: string | undefined) =>
  list.querySelector<HTMLElement>(`[data-row="${key}"]`);

export function placesIn(list: HTMLElement): Place[] {
  const { top } = list.getBoundingClientRect();
  return [...list.querySelectorAll<HTMLElement>('[data-row]')].map((row) => ({
    key: row.dataset.row ?? '',
    offset: row.getBoundingClientRect().top - top,
  }));
}

/** Returns the first row that begins in or below the view. It skips row 0, which an earlier page may merge away. */
export function placeInView(list: HTMLElement): Place | undefined {
  const places = placesIn(list);
  return places.find(({ offset }, index) => index > 0 && offset >= 0) ?? places.at(-1);
}

export function returnTo(list: HTMLElement, { key, offset }: Place): void {
  const row = rowElement(list, key);
  const moved = row ? row.getBoundingClientRect().top - list.getBoundingClientRect().top - offset : 0;
  // Any write to `scrollTop` would cut short a smooth scroll, so a needless one is skipped.
  if (Math.abs(moved) >= 1) list.scrollTop += moved;
}

/** Calls `look` at most once in `restMs` as the list scrolls or changes its size, and after each call of `soon`. */
export function watchList(list: HTMLElement, restMs: number, look: () => void): { soon(): void; stop(): void } {
  let timer: number | undefined;
  const soon = () => {
    timer ??= window.setTimeout(() => {
      timer = undefined;
      look();
    }, restMs);
  };
  const resizing = new ResizeObserver(soon);
  for (const box of [list, ...list.children]) resizing.observe(box);
  list.addEventListener('scroll', soon, { passive: true });
  const stop = () => {
    clearTimeout(timer);
    resizing.disconnect();
    list.removeEventListener('scroll', soon);
  };
  return { soon, stop };
}
