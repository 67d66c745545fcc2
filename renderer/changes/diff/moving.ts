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
  if (stop) bringToTop(list, stop);
}

/** The file at the top of the view. */
export function currentFile(list: HTMLElement): HTMLElement | undefined {
  const { top } = list.getBoundingClientRect();
  const files = [...list.querySelectorAll<HTMLElement>(stops.file)];
  return files.find((file) => file.getBoundingClientRect().bottom > top + slack) ?? files.at(-1);
}
