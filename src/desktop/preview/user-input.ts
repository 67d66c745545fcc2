// What the user does to a page through the pane.
import { ignoreFailure } from '../../platform/workers.ts';
import type { Dropdown, PageInput, PickedElement, Point } from '../../protocol/commands/preview-pane.ts';
import { sentence } from '../../protocol/problem.ts';
import { photograph } from './actions.ts';
import { busyCause, PageError } from './devtools.ts';
import { boxOf, chooseOption, elementAt, sendMouse } from './elements.ts';
import { sendKey } from './keys.ts';
import type { PreviewPage } from './page.ts';
import { describeElement, dropdownOptions } from './page-scripts.ts';
import type { AccessibleNode } from './structure.ts';

const mostHtml = 2000;
const pictureMargin = 24;

async function openDropdown(page: PreviewPage, at?: Point): Promise<Dropdown | undefined> {
  const { devtools } = page;
  const node = await elementAt(devtools, at);
  const options = node && (await devtools.call<Dropdown['options'] | undefined>(node, dropdownOptions));
  if (!node || !options) return undefined;
  page.dropdown = node;
  return { options, box: await boxOf(devtools, node) };
}

async function deliver(page: PreviewPage, input: PageInput): Promise<Dropdown | undefined> {
  const { devtools, dropdown } = page;
  switch (input.type) {
    case 'copy':
    case 'cut':
    case 'paste':
      await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', commands: [input.type] });
      return;
    case 'text':
      await devtools.send('Input.insertText', { text: input.text });
      return;
    case 'option':
      if (dropdown) await chooseOption(devtools, dropdown, input.index);
      return;
    case 'keyDown':
    case 'keyUp':
      await sendKey(devtools, input.type, input);
      return input.type === 'keyDown' && input.key === ' ' ? openDropdown(page) : undefined;
    default:
      // Chromium answers a turn of the wheel only at its next frame, and a touchpad sends many more than that.
      if (input.type === 'mouseWheel') return void ignoreFailure(sendMouse(devtools, input));
      await sendMouse(devtools, input);
      return input.type === 'mouseReleased' && input.button === 'left' ? openDropdown(page, input) : undefined;
  }
}

/** What the user does arrives in order. The pointer's moves are dropped while the page is behind. */
export async function passOn(page: PreviewPage, input: PageInput): Promise<Dropdown | undefined> {
  const { userInput } = page;
  if (input.type === 'mouseMoved' && userInput.isLocked()) return undefined;
  try {
    return await userInput.runExclusive(() => deliver(page, input));
  } catch (error) {
    if (!(error instanceof PageError) || error.message !== busyCause) throw error;
    userInput.cancel();
    page.log.note(sentence(busyCause));
  }
}

export async function pick(page: PreviewPage, at?: Point, withPicture = false): Promise<PickedElement | undefined> {
  const { devtools } = page;
  const node = await elementAt(devtools, at);
  if (!node) return undefined;
  type Described = Pick<PickedElement, 'url' | 'selector' | 'html'> & { text: string; tag: string };
  const [{ text, tag, ...described }, box, { nodes }] = await Promise.all([
    devtools.call<Described>(node, describeElement, mostHtml),
    boxOf(devtools, node),
    devtools.send<{ nodes: AccessibleNode[] }>(
      'Accessibility.getPartialAXTree',
      { backendNodeId: node.backendNodeId, fetchRelatives: false },
      node.frame.target,
    ),
  ]);
  const role = nodes[0]?.role?.value ?? 'none';
  const name = (nodes[0]?.name?.value || text).slice(0, 200);
  const picked = { ...described, box, name, role: /^(none|generic)$/.test(role) ? tag : role };
  if (!withPicture) return picked;

  const { viewport } = page.state;
  const [x, y] = [box.x, box.y].map((start) => Math.max(0, Math.floor(start - pictureMargin))) as [number, number];
  const width = Math.min(viewport.width, Math.ceil(box.x + box.width + pictureMargin)) - x;
  const height = Math.min(viewport.height, Math.ceil(box.y + box.height + pictureMargin)) - y;
  if (width <= 0 || height <= 0) return picked;
  return { ...picked, picture: (await photograph(page)).crop({ x, y, width, height }).toPNG().toString('base64') };
}
