// How the preview pane shows and uses its page. The main process draws the page off screen, and answers these itself.
import { z } from 'zod';
import { command } from './define.ts';

export const viewportLimits = { least: 200, most: 3840 };
export const fullViewport = { width: 1280, height: 800 };

export interface Point {
  x: number;
  y: number;
}
export interface Viewport {
  width: number;
  height: number;
}
/** In the pixels of the page's viewport. */
export type Box = Point & Viewport;

export interface PageState {
  sessionId?: string;
  url: string;
  title: string;
  loading: boolean;
  canGoBack: boolean;
  canGoForward: boolean;
  viewport: Viewport;
  /** The viewport follows the size of the pane. */
  fitsPane: boolean;
  /** The pointer's shape, as CSS names it. */
  cursor: string;
  /** Why the page shows nothing, or does not answer. */
  fault?: string;
  /** The errors and failed requests of the document on show. */
  errors: string[];
  /** The last thing that the page was kept from doing. `asked` marks a question that was answered with No. */
  notice?: { text: string; asked?: boolean };
  /** The agent is doing something on the page now. */
  driven: boolean;
  /** Where the agent last clicked or typed. `count` tells one time from the next. */
  touched?: Point & { count: number };
}

/** The page's picture, four bytes to a pixel, blue first. */
export interface PageFrame extends Viewport {
  number: number;
  pixels: Uint8Array;
}

export interface Dropdown {
  box: Box;
  options: { label: string; disabled: boolean; selected: boolean }[];
}

export interface PickedElement {
  url: string;
  role: string;
  name: string;
  selector: string;
  html: string;
  box: Box;
  /** A PNG of the element and a margin, in base64. */
  picture?: string;
}

const ofPage = z.object({ sessionId: z.string().optional() });
const point = { x: z.number(), y: z.number() };
/** Alt is 1, Ctrl 2, Meta 4 and Shift 8. */
const modifiers = z.int();

const pageInputSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(['mousePressed', 'mouseReleased', 'mouseMoved']),
    ...point,
    button: z.enum(['none', 'left', 'right']),
    clickCount: z.int(),
    modifiers,
  }),
  z.object({ type: z.literal('mouseWheel'), ...point, deltaX: z.number(), deltaY: z.number(), modifiers }),
  z.object({
    type: z.enum(['keyDown', 'keyUp']),
    key: z.string(),
    code: z.string(),
    keyCode: z.int(),
    modifiers,
  }),
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.enum(['copy', 'cut', 'paste']) }),
  /** Chooses an option of the dropdown that was last opened. */
  z.object({ type: z.literal('option'), index: z.int() }),
]);
export type PageInput = z.infer<typeof pageInputSchema>;

export const previewPaneCommands = {
  /** The push `pages` brings each later change. */
  'page.list': command(z.object({}))<PageState[]>(),
  'page.open': command(ofPage.extend({ url: z.string() }))(),
  'page.move': command(ofPage.extend({ to: z.enum(['back', 'forward', 'reload']) }))(),
  'page.resize': command(ofPage.extend({ width: z.int(), height: z.int(), fitsPane: z.boolean() }))(),
  /** Gives a new session the page that was opened before its first message. */
  'page.adopt': command(z.object({ sessionId: z.string() }))(),
  /** Forgets the page, with its cookies and storage. */
  'page.close': command(ofPage)(),
  /** Waits for a frame other than the one numbered `after`. It returns nothing if the page stays still for a while. */
  'page.frame': command(ofPage.extend({ after: z.int() }))<PageFrame | undefined>(),
  /** A press on a dropdown returns its options, since a page that is off screen cannot show them. */
  'page.input': command(ofPage.extend({ input: pageInputSchema }))<Dropdown | undefined>(),
  /** With `agree`, the page's next question is answered with Yes. */
  'page.dismissNotice': command(ofPage.extend({ agree: z.boolean() }))(),
  /** Describes the element at a point, or without one, the element that has the focus. The page hears nothing of it. */
  'page.pick': command(ofPage.extend({ at: z.object(point).optional(), withPicture: z.boolean() }))<
    PickedElement | undefined
  >(),
};
