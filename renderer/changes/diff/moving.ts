// Moving through the diff. It works on what is drawn, so it needs to know nothing of folds or heights.

export interface Place {
  path?: string;
  line?: number;
  /** The line has its number in the old file. */
  removed?: boolean;
}

/** Every file's first hunk is reached by the file itself, which is there even while its lines are not drawn. */
export const stops = { file: '.diff-file', hunk: '.diff-file, .diff-stop' };

/** How far a stop is below the place to which a move would bring it. */
const distanceTo = (list: HTMLElement, stop: Element) =>
  stop.getBoundingClientRect().top -
  list.getBoundingClientRect().top -
  Number.parseFloat(getComputedStyle(stop).scrollMarginTop);

export function bringToTop(list: HTMLElement, stop: Element): void {
  list.scrollTop += distanceTo(list, stop);
}

/** Scroll positions are rounded. */
const slack = 2;

export function move(list: HTMLElement, selector: string, direction: 'next' | 'previous'): void {
  const all = [...list.querySelectorAll(selector)];
  const stop =
    direction === 'next'
      ? all.find((one) => distanceTo(list, one) > slack)
      : all.findLast((one) => distanceTo(list, one) < -slack);
  if (stop) goTo(list, stop);
}

/** The focus leaves its button, which Enter would otherwise press out of sight. */
export function goTo(list: HTMLElement, stop: Element): void {
  list.focus({ preventScroll: true });
  bringToTop(list, stop);
}

/** Where Tab leads from the list itself. The browser would go back to the first button that is drawn. */
export function firstInView(list: HTMLElement): HTMLElement | undefined {
  const top = list.getBoundingClientRect().top - slack;
  return [...list.querySelectorAll<HTMLElement>('button:enabled:not([hidden], [tabindex="-1"])')].find(
    // A file's head is in view wherever the reader is in that file.
    (button) => (button.closest('.file-head')?.parentElement ?? button).getBoundingClientRect().top >= top,
  );
}

/** The file at the top of the view. */
export function currentFile(list: HTMLElement): HTMLElement | undefined {
  const { top } = list.getBoundingClientRect();
  const files = [...list.querySelectorAll<HTMLElement>(stops.file)];
  return files.find((file) => file.getBoundingClientRect().bottom > top + slack) ?? files.at(-1);
}
