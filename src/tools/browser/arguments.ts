// From the `browser` tool's flat arguments to the action that a window is given.
import { z } from 'zod';
import { type PromptValues, prompt } from '../../platform/prompt-files.ts';
import { type BrowserAction, browserActions } from '../../protocol/preview.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import { redactionMarker } from '../../safety/secrets/redact.ts';
import { ToolError } from '../tool.ts';

export const say = (section: string, values?: PromptValues): string => prompt('tools/browser', section, values);

export const browserSchema = z.object({
  action: z.enum(browserActions),
  url: z.string().optional(),
  ref: z.string().optional(),
  text: z.string().optional(),
  key: z.string().optional(),
  width: z.int().optional(),
  height: z.int().optional(),
  offset: z.int().optional(),
});
export type BrowserArguments = z.infer<typeof browserSchema>;

const usualHeight = 800;
const sides = { least: 200, most: 2000 };

function side(pixels: number): number {
  if (pixels >= sides.least && pixels <= sides.most) return pixels;
  throw new ToolError(say('size', sides), 'not a usable size');
}

/** Models leave out the scheme of a local address. */
function pageAddress(given: string): string {
  const text = given.trim();
  const url = URL.parse(/^(localhost|127\.0\.0\.1|0\.0\.0\.0)([:/]|$)/.test(text) ? `http://${text}` : text);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.href;
  const isClosed = url && !/^https?:$/.test(url.protocol);
  throw new ToolError(say('address', { url: given }), 'not a web address', isClosed ? 'denied' : 'error');
}

const bareRef = (written = '') => written.replace(/^\s*\[?(ref=)?|\]?\s*$/g, '');

/** Some models fill in every argument, so an empty one counts as absent. */
export function actionOf({ action, url, text, width, height, offset, ...args }: BrowserArguments): BrowserAction {
  const ref = bareRef(args.ref) || undefined;
  const key = args.key || undefined;
  const needed = <Value>(argument: string, value: Value | undefined): Value => {
    if (value !== undefined) return value;
    throw new ToolError(say('needs', { action, argument }), `no ${argument}`);
  };
  switch (action) {
    case 'open':
      return { action, url: pageAddress(needed('url', url || undefined)) };
    case 'click':
      return { action, ref: needed('ref', ref) };
    case 'type':
      return { action, ref, key, text: key ? text || undefined : needed('text', text) };
    case 'select':
      return { action, ref: needed('ref', ref), text: needed('text', text) };
    case 'scroll':
      return ref ? { action, ref } : { action, pixels: offset || undefined };
    case 'resize':
      return { action, width: side(needed('width', width)), height: side(height || usualHeight) };
    default:
      return { action };
  }
}

/** The role and name on the line of a page's structure that has this reference, as in `button "Save"`. */
function elementIn(structure: string, ref: string): string | undefined {
  for (const [, element = '', found] of structure.matchAll(
    /^ *- (\S+(?: "(?:[^"\\\n]|\\.)*")?)[^"\n]* \[ref=(\w+)\]/gm,
  ))
    if (found === ref) return element.includes(redactionMarker) ? undefined : oneLine(element, 80);
  return undefined;
}

/** A reference says nothing to the user, so its element is named from the `structure` that was last read. */
export function subjectOf(args: Partial<BrowserArguments>, structure = ''): string {
  const { action, url, text, key, width, height } = args;
  const ref = args.ref && (elementIn(structure, bareRef(args.ref)) ?? args.ref);
  const size = action === 'resize' && width && `${width} × ${height || usualHeight}`;
  return [action, action === 'open' && url, ref, text && JSON.stringify(text), key, size].filter(Boolean).join(' ');
}
