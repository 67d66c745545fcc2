// From the page's pixels to those of its picture, which may be smaller, and back.
import type { CSSProperties, MouseEvent } from 'react';
import type { Point, Viewport } from '../../src/protocol/commands/preview-pane.ts';

/** The event's target must be as large as the picture. */
export function pointOf({ currentTarget, clientX, clientY }: MouseEvent, viewport: Viewport): Point {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return { x: ((clientX - left) * viewport.width) / width, y: ((clientY - top) * viewport.height) / height };
}

const share = (part: number | undefined, whole: number) => part && `${(100 * part) / whole}%`;

export const placeOf = ({ x, y, width, height }: Point & Partial<Viewport>, viewport: Viewport): CSSProperties => ({
  left: share(x, viewport.width),
  top: share(y, viewport.height),
  width: share(width, viewport.width),
  height: share(height, viewport.height),
});
