// Where a page's elements are, across its frames.
import type { Box, Point } from '../../protocol/commands/preview-pane.ts';
import { type DevTools, type Frame, PageError, type PageNode } from './devtools.ts';
import * as scripts from './page-scripts.ts';

/** Returns where a frame's document starts in the viewport. */
async function originOf(devtools: DevTools, { owner }: Frame): Promise<Point> {
  if (!owner) return { x: 0, y: 0 };
  const outer = await originOf(devtools, owner.frame);
  const { x, y } = await devtools.call<Point>(owner, scripts.frameOrigin);
  return { x: outer.x + x, y: outer.y + y };
}

export async function boxOf(devtools: DevTools, node: PageNode): Promise<Box> {
  const { x, y } = await originOf(devtools, node.frame);
  const box = await devtools.call<Box>(node, scripts.boxOf);
  return { ...box, x: box.x + x, y: box.y + y };
}

/** Returns the innermost element at a point of the viewport, or with no point, the one that has the focus. */
export async function elementAt(devtools: DevTools, at?: Point, within?: Frame): Promise<PageNode | undefined> {
  const frame = within ?? (await devtools.topFrame());
  const { x, y } = await originOf(devtools, frame);
  const node = await (at
    ? devtools.find(frame, scripts.elementAt, at.x - x, at.y - y)
    : devtools.find(frame, scripts.focusedElement));
  const inner = node && (await devtools.frameIn(node));
  return (inner && (await elementAt(devtools, at, inner))) ?? node;
}

/** Off screen, Chromium does not pass the pointer on to a frame in another process, so that frame is sent it directly. */
export async function sendMouse<Event extends Point>(devtools: DevTools, event: Event): Promise<void> {
  let frame = devtools.hasFramesElsewhere ? (await elementAt(devtools, event))?.frame : undefined;
  while (frame?.owner && frame.owner.frame.target === frame.target) frame = frame.owner.frame;
  const { x, y } = frame ? await originOf(devtools, frame) : { x: 0, y: 0 };
  await devtools.send('Input.dispatchMouseEvent', { ...event, x: event.x - x, y: event.y - y }, frame?.target);
}

export async function bringIntoView(devtools: DevTools, node: PageNode): Promise<void> {
  if (node.frame.owner) await bringIntoView(devtools, node.frame.owner);
  await devtools.call(node, scripts.bringIntoView);
}

/** Returns a point of the viewport at which a click reaches the element, or throws the cause. */
export async function aimAt(devtools: DevTools, node: PageNode, through?: Point): Promise<Point> {
  const point = await devtools.call<Point | { cause: string }>(node, scripts.aim, through);
  if ('cause' in point) throw new PageError('failed', point.cause);
  const { owner } = node.frame;
  if (!owner) return point;
  const { x, y } = await devtools.call<Point>(owner, scripts.frameOrigin);
  return aimAt(devtools, owner, { x: x + point.x, y: y + point.y });
}

export async function chooseOption(devtools: DevTools, node: PageNode, wanted: string | number): Promise<void> {
  const cause = await devtools.call<string | undefined>(node, scripts.chooseOption, wanted);
  if (cause) throw new PageError('failed', cause);
}
