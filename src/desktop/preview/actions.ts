// Carries out the agent's actions on a page, and reports how the page then stands.
import { setTimeout as sleep } from 'node:timers/promises';
import { nativeImage } from 'electron';
import type { Point } from '../../protocol/commands/preview-pane.ts';
import { type BrowserAction, type PageFault, type PageReport, reportLimits } from '../../protocol/preview.ts';
import { causeOf } from '../../protocol/problem.ts';
import { busyCause, PageError, type PageNode } from './devtools.ts';
import { aimAt, boxOf, bringIntoView, chooseOption, elementAt, sendMouse } from './elements.ts';
import { parseChord, pressKey } from './keys.ts';
import type { PreviewPage } from './page.ts';
import { readyField } from './page-scripts.ts';

const aiming = { tries: 12, pauseMs: 80 };

/** Waits a moment for the element to hold still and be uncovered, as it may not be during an animation. */
async function steadyPoint({ devtools }: PreviewPage, node: PageNode, signal: AbortSignal): Promise<Point> {
  let last: Point | undefined;
  for (let left = aiming.tries; ; left--) {
    await bringIntoView(devtools, node);
    const point = await aimAt(devtools, node).catch((error) =>
      left > 0 && error.message !== busyCause ? undefined : Promise.reject(error),
    );
    if (point && (left === 0 || (point.x === last?.x && point.y === last.y))) return point;
    last = point;
    await sleep(aiming.pauseMs, undefined, { signal });
  }
}

async function click(page: PreviewPage, node: PageNode, signal: AbortSignal): Promise<void> {
  const at = await steadyPoint(page, node, signal);
  signal.throwIfAborted();
  page.touch(at);
  await sendMouse(page.devtools, { type: 'mouseMoved', ...at });
  for (const type of ['mousePressed', 'mouseReleased'])
    await sendMouse(page.devtools, { type, ...at, button: 'left', clickCount: 1 });
}

async function pointAt(page: PreviewPage, node: PageNode): Promise<PageNode> {
  await bringIntoView(page.devtools, node);
  const { x, y, width, height } = await boxOf(page.devtools, node);
  page.touch({ x: x + width / 2, y: y + height / 2 });
  return node;
}

async function type(page: PreviewPage, { ref, text, key }: Extract<BrowserAction, { action: 'type' }>): Promise<void> {
  const { devtools } = page;
  const chord = key === undefined ? undefined : parseChord(key);
  if (ref !== undefined || text !== undefined) {
    const node = ref === undefined ? await elementAt(devtools) : await page.structure.find(ref);
    if (!node) throw new PageError('failed', 'no element has the focus');
    await pointAt(page, node);
    const { how, cause } = await devtools.call<{ how?: string; cause?: string }>(node, readyField, text);
    if (cause) throw new PageError('failed', cause);
    if (how === 'keys' && text) await devtools.send('Input.insertText', { text });
    if (how === 'keys' && text === '') await pressKey(devtools, parseChord('Delete'));
  }
  if (chord) await pressKey(devtools, chord);
}

async function perform(page: PreviewPage, act: BrowserAction, signal: AbortSignal): Promise<unknown> {
  const { devtools, structure, state } = page;
  if (act.action === 'open') return page.open(act.url);
  if (act.action === 'back') {
    if (!state.canGoBack) throw new PageError('failed', 'there is no earlier page');
    return page.contents.navigationHistory.goBack();
  }
  if (page.fault && page.fault.message !== busyCause) throw page.fault;
  page.fault = undefined;
  switch (act.action) {
    case 'click':
      return click(page, await structure.find(act.ref), signal);
    case 'type':
      return type(page, act);
    case 'select':
      return chooseOption(devtools, await pointAt(page, await structure.find(act.ref)), act.text);
    case 'resize':
      return page.resize(act);
    case 'scroll': {
      if (act.ref !== undefined) return pointAt(page, await structure.find(act.ref));
      const { width, height } = state.viewport;
      const wheel = { x: width / 2, y: height / 2, deltaX: 0, deltaY: act.pixels ?? height * 0.8 };
      return sendMouse(devtools, { type: 'mouseWheel', ...wheel });
    }
  }
}

/** One pixel of the picture is one of the viewport, whatever the density of the user's screen. */
export async function photograph(page: PreviewPage): Promise<Electron.NativeImage> {
  const { data } = await page.devtools.send<{ data: string }>('Page.captureScreenshot', { optimizeForSpeed: true });
  return nativeImage.createFromBuffer(Buffer.from(data, 'base64')).resize(page.state.viewport);
}

async function screenshotOf(page: PreviewPage): Promise<PageReport['screenshot']> {
  const picture = await photograph(page);
  const png = picture.toPNG().toString('base64');
  if (png.length <= reportLimits.base64) return { base64: png, mediaType: 'image/png' };
  for (const quality of [80, 40, 10]) {
    const base64 = picture.toJPEG(quality).toString('base64');
    if (base64.length <= reportLimits.base64) return { base64, mediaType: 'image/jpeg' };
  }
  throw new PageError('failed', 'the picture is too large. Make the viewport smaller');
}

async function reportOn(page: PreviewPage, { action }: BrowserAction, signal: AbortSignal): Promise<PageReport> {
  await page.settle(signal);
  if (page.fault) throw page.fault;
  const screenshot = action === 'screenshot' ? await screenshotOf(page) : undefined;
  const structure = await page.structure.read();
  const { url, title, viewport } = page.state;
  return { url, title, viewport, status: page.status, screenshot, structure, ...page.log.take() };
}

export async function act(
  page: PreviewPage,
  action: BrowserAction,
  signal: AbortSignal,
): Promise<{ report?: PageReport; fault?: PageFault }> {
  try {
    const report = await page.drive(async () => {
      await perform(page, action, signal);
      // The page may go on to another while it is read, and only the reading is safe to repeat.
      return reportOn(page, action, signal).catch((error) =>
        error instanceof PageError ? Promise.reject(error) : reportOn(page, action, signal),
      );
    });
    return { report };
  } catch (error) {
    if (error instanceof PageError) return { fault: { code: error.code, cause: error.message || undefined } };
    return { fault: { code: 'failed', cause: causeOf(error) } };
  }
}
