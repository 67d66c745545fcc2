// Stands in for a desktop window's browser, on a real link to the engine.
import { Transformer } from '@napi-rs/image';

const picture = Transformer.fromRgbaPixels(new Uint8Array(16).fill(200), 2, 2).pngSync().toString('base64');

/**
 * `page(act, reach)` gives what differs from a plain report, or `{ fault }`. `reach(url)` asks for a verdict, as a
 * window does before each request of the page.
 */
export async function offerBrowser(session, page = () => ({})) {
  const link = session.engine.connect({ root: session.root, attended: true });
  const orders = [];
  const addresses = new Map();
  link.onPush(async ({ channel, order }) => {
    if (channel !== 'browser') return;
    orders.push(order);
    const { type, id, sessionId, act } = order;
    if (type !== 'act') return;
    if (act.url) addresses.set(sessionId, act.url);
    const { fault, ...own } = (await page(act, (url) => link.call('preview.judge', { sessionId, url }))) ?? {};
    const seen =
      act.action === 'screenshot'
        ? { screenshot: { base64: picture, mediaType: 'image/png' } }
        : { structure: '- button "Save" [ref=e1]' };
    const report = { url: addresses.get(sessionId) ?? '', title: 'Shop', errors: [], failed: [], ...seen, ...own };
    await link.call('preview.answer', fault ? { id, fault } : { id, report });
  });
  await link.call('preview.offer', {});
  return { link, orders, acts: () => orders.flatMap(({ act }) => act ?? []) };
}
