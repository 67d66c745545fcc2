import type { HandlersOf } from '../../protocol/commands/index.ts';
import type { previewPaneCommands } from '../../protocol/commands/preview-pane.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Previews } from './previews.ts';

type Caller = { window: { previews?: Previews } };

const userInput = () => import('./user-input.ts');

/** A page that is loading, busy or gone drops what the user does to it, as it would in any browser. */
const dropped = () => undefined;

export const previewPaneHandlers: HandlersOf<typeof previewPaneCommands, Caller> = {
  'page.list': (_, { window }) => window.previews?.states ?? [],

  async 'page.open'({ sessionId, url }, { window: { previews } }) {
    if (!/^https?:$/.test(URL.parse(url)?.protocol ?? ''))
      throw new Problem('preview.address', 'The preview opens only http and https addresses, such as localhost:3000.');
    const isNew = !previews?.find(sessionId);
    const page = await previews?.use(sessionId);
    // A page that the user opens takes the size of the pane. The agent's starts at the full width.
    await Promise.all([page?.open(url), isNew && page?.resize(page.state.viewport, true)]);
  },

  async 'page.move'({ sessionId, to }, { window }) {
    const page = window.previews?.find(sessionId);
    if (to === 'reload') await page?.reload();
    else page?.contents.navigationHistory.goToOffset(to === 'back' ? -1 : 1);
  },

  'page.resize': ({ sessionId, fitsPane, ...viewport }, { window }) =>
    window.previews?.find(sessionId)?.resize(viewport, fitsPane).catch(dropped),

  'page.adopt': ({ sessionId }, { window }) => window.previews?.adopt(sessionId),

  'page.close': ({ sessionId }, { window }) => window.previews?.closePage(sessionId),

  'page.frame'({ sessionId, after }, { window }) {
    const page = window.previews?.find(sessionId);
    if (!page) throw new Problem('preview.closed', 'The page has been closed.');
    return page.frames.after(after);
  },

  async 'page.input'({ sessionId, input }, { window }) {
    const page = window.previews?.find(sessionId);
    return page && (await userInput()).passOn(page, input).catch(dropped);
  },

  'page.dismissNotice': ({ sessionId, agree }, { window }) => window.previews?.find(sessionId)?.dismissNotice(agree),

  async 'page.pick'({ sessionId, at, withPicture }, { window }) {
    const page = window.previews?.find(sessionId);
    return page && (await userInput()).pick(page, at, withPicture).catch(dropped);
  },
};
