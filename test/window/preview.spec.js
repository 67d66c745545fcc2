// The preview, as the user uses it.
import { violationsIn } from '../support/accessibility.js';
import { ask, menu, press } from '../support/app.js';
import { colourAt, playAgent, serve, test, withDevServer } from '../support/preview.js';
import { button, expect, long, region, sentIn, textbox, turn } from '../support/window.js';

const shop = `<!doctype html><title>Shop</title>
<style>body { margin: 0; background: #c8f0ff } body > * { position: absolute; left: 20px; width: 200px; height: 30px }</style>
<input style="top: 20px" aria-label="Name" oninput="document.title = 'Hello ' + value">
<button style="top: 70px" class="buy" onclick="document.title = confirm('Really?') ? 'Bought' : 'Kept'">Buy &lt;pin&gt;</button>
<select style="top: 120px" onchange="document.title = 'Size ' + value"><option>S<option>M</select>
<a style="top: 170px" href="/cookie" target="_blank">Cookies</a>
<script>console.error('No price for %s', 'socks')</script>`;

async function openShop({ open, server }, html = shop) {
  const { app, page } = await open({ files: withDevServer({ 'index.html': html }), mode: 'auto' });
  const url = await serve(app, page, server);
  await page.getByRole('tab', { name: 'Preview' }).click();
  await region(page, 'Servers').getByRole('button').click();
  const pane = region(page, 'Preview');
  const title = pane.getByRole('heading');
  await expect(title).toHaveText('Shop');
  const picture = pane.getByRole('img', { name: 'The page' });
  await expect(pane).not.toContainText('1280 × 800');
  const pointAt = async (y) => {
    const box = await picture.boundingBox();
    return [box.x + 60, box.y + y];
  };
  return { app, page, url, pane, title, pointAt, click: async (y) => page.mouse.click(...(await pointAt(y))) };
}

test('the user opens the dev server beside the session, and uses the page', long, async ({ open, server }) => {
  const { app, page, url, pane, title, click } = await openShop({ open, server });
  await expect.poll(() => colourAt(page, 300, 300)).toEqual([0xc8, 0xf0, 0xff]);
  await button(pane, '1 error').click();
  await expect(region(pane, 'Problems of the page')).toContainText('No price for socks');
  expect(await violationsIn(page, 'light')).toEqual([]);

  await click(35);
  await page.keyboard.type('Adx');
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText('å');
  await expect(title).toHaveText('Hello Adå');
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.press('ControlOrMeta+x');
  await expect(title).toHaveText('Hello');
  await page.keyboard.press('ControlOrMeta+v');
  await page.keyboard.press('Escape');
  await expect(title).toHaveText('Hello Adå');
  await page.keyboard.press('F6');
  await expect(textbox(pane, 'Keys for the page. F6 leaves it.')).not.toBeFocused();
  await click(35);
  await press(app, page, 'L', process.platform === 'darwin' ? 'meta' : 'control');
  await expect(textbox(page, 'Message')).toBeFocused();

  await click(135);
  await page.getByRole('menuitem', { name: 'M', exact: true }).click();
  await expect(title).toHaveText('Size M');
  await click(85);
  await expect(title).toHaveText('Kept');
  await button(pane, 'Answer Yes next time').click();
  await click(85);
  await expect(title).toHaveText('Bought');

  await button(pane, 'Close').click();
  await page.reload();
  await menu(app, page, 'panel-preview');
  await button(page, 'Open beside the session').click();
  await expect(title).toHaveText('Bought');
  await expect.poll(() => colourAt(page, 300, 300)).toEqual([0xc8, 0xf0, 0xff]);

  await click(178);
  await expect(textbox(pane, 'Address')).toHaveValue(`${url}cookie`);
  await button(pane, 'Back').click();
  await expect(textbox(pane, 'Address')).toHaveValue(url);
  await expect(button(pane, 'Back')).toBeDisabled();
  await pane.getByRole('radio', { name: 'Phone' }).click();
  await expect(pane.getByRole('img', { name: 'The page' })).toHaveJSProperty('width', 390);

  await textbox(pane, 'Address').fill('file:///fixture.html');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('only http and https');
  expect(await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length)).toBe(1);
});

test(
  'a page that is opened before the first message goes on as the session’s',
  long,
  async ({ open, server, stranger }) => {
    const html = `<title>Shop</title><script>fetch('${stranger.url}').then(() => { document.title = 'Reached'; })</script>`;
    const { page } = await open({ files: withDevServer({ 'index.html': html }), mode: 'auto' });
    await page.getByRole('tab', { name: 'Preview' }).click();
    const { id: terminalId } = (await ask(page, 'terminal.open', { cols: 80, rows: 24 })).result;
    await ask(page, 'terminal.write', { terminalId, data: `sleep 1; ${process.execPath} serve.mjs 0\r` });
    await region(page, 'Servers').getByRole('button').click();
    await button(region(page, 'Blocked'), `Allow ${stranger.url}`).click();
    const pane = region(page, 'Preview');
    await expect(pane.getByRole('heading')).toHaveText('Reached');

    const { browse, finish } = await playAgent(page, server);
    expect(await browse({ action: 'read' })).toContain('Title: Reached');
    await browse({ action: 'open', url: await textbox(pane, 'Address').inputValue() });
    expect(stranger.requests).toHaveLength(2);
    await browse({ action: 'resize', width: 500, height: 400 });
    await expect(pane).toContainText('500 × 400');
    await finish();
  },
);

test('a comment on an element goes as the user’s words, and the element as data', long, async ({ open, server }) => {
  const { page, url, pane, title, pointAt, click } = await openShop({ open, server });
  const pick = button(pane, 'Comment on an element');
  await pick.click();
  await page.mouse.move(...(await pointAt(85)));
  await expect(pane).toContainText('button “Buy <pin>”');
  await page.keyboard.press('Escape');
  await expect(pick).toHaveAttribute('aria-pressed', 'false');

  await pick.click();
  await click(85);
  await textbox(pane, 'Comment').fill('Make this green.');
  await page.keyboard.press('Enter');
  await expect(textbox(page, 'Message')).toHaveValue('Make this green.');
  await expect(page.getByRole('list', { name: 'Attachments' })).toContainText('Element');
  await expect(title).toHaveText('Shop');

  const sent = sentIn(await turn(page, server, 'Make this green.'));
  expect(sent).toContain(
    `> Page: ${url}\n> Role: button\n> Name: Buy &lt;pin>\n> Selector: button.buy\n> HTML: <button`,
  );
});

test(
  'a host gets nothing from the page, by any way, until the user allows it',
  long,
  async ({ open, server, stranger }) => {
    const { url: far, port } = stranger;
    const html = `<!doctype html><title>Shop</title>
    <link rel="preconnect" href="${far}"><link rel="prefetch" href="${far}/prefetch"><link rel="stylesheet" href="${far}/style">
    <script type="speculationrules">{ "prefetch": [{ "urls": ["${far}/speculation"] }] }</script>
    <img src="${far}/image"><iframe src="${far}/frame"></iframe><img src="/redirect?to=${far}/redirected">
    <script type="module">
      const opened = (address) => new Promise((done) => Object.assign(new WebSocket(address), { onopen: done, onerror: done }));
      const script = new Blob(['fetch("${far}/worker").catch(() => {}).then(() => postMessage(1))']);
      const peer = new RTCPeerConnection({ iceServers: [{ urls: 'turn:127.0.0.1:${port}?transport=tcp', username: 'a', credential: 'b' }] });
      peer.createDataChannel('');
      navigator.sendBeacon('${far}/beacon');
      const [own, echo] = await Promise.all([
        opened('ws://' + location.host),
        fetch('/echo', { method: 'POST', body: 'echo' }).then((response) => response.text()),
        opened('ws://127.0.0.1:${port}/socket'),
        fetch('${far}/fetch').catch(() => {}),
        new Promise((done) => { new Worker(URL.createObjectURL(script)).onmessage = done; }),
        new Promise((done) => { peer.onicegatheringstatechange = () => peer.iceGatheringState === 'complete' && done(); peer.setLocalDescription(); }),
      ]);
      window.result = [own.type, echo].join();
    </script>`;
    const { app, page, url, pane } = await openShop({ open, server }, html);
    const previewed = () => app.windows().find((one) => one.url() === url);
    await expect
      .poll(() => previewed()?.evaluate(() => [window.result, typeof window.sightline]))
      .toEqual(['open,echo', 'undefined']);

    await textbox(pane, 'Address').fill(`/redirect?to=${far}/navigation`);
    await page.keyboard.press('Enter');
    await expect(pane.getByRole('alert')).toContainText('The page cannot be shown');
    expect(stranger).toMatchObject({ connections: 0, requests: [] });

    await pane.getByRole('button', { name: /blocked/ }).click();
    await button(pane, `Allow ${far}`).click();
    await expect.poll(() => stranger.requests).toContain('/navigation');
    await button(pane, 'Back').click();
    await expect
      .poll(() => stranger.requests)
      .toEqual(expect.arrayContaining(['/image', '/fetch', '/worker', '/socket']));
  },
);

test(
  'pages share no cookies, are bounded in number, and end with their session or window',
  long,
  async ({ openWindow, server }) => {
    const html = `<script>document.title = 'Cookies: ' + document.cookie; document.cookie = 'seen=yes'</script>`;
    const { app, page } = await openWindow({ files: withDevServer({ 'index.html': html }), mode: 'auto' });
    const url = await serve(app, page, server);
    await app.evaluate(({ session }, url) => session.defaultSession.cookies.set({ url, name: 'own', value: '1' }), url);
    const pages = async () => (await ask(page, 'page.list', {})).result;
    const countOpen = () =>
      app.evaluate(({ webContents }) => webContents.getAllWebContents().filter((one) => one.isOffscreen()).length);
    const ids = [];
    for (let count = 0; count < 7; count++) {
      const { id: sessionId } = (await ask(page, 'session.create', { config: { mode: 'auto' } })).result;
      ids.push(sessionId);
      await ask(page, 'page.open', { sessionId, url });
      await expect.poll(async () => (await pages()).at(-1)).toMatchObject({ sessionId, title: 'Cookies:' });
    }
    expect((await pages()).map(({ sessionId }) => sessionId)).toEqual(ids.slice(1));
    await ask(page, 'session.delete', { sessionId: ids[1] });
    await expect.poll(countOpen).toBe(5);
    await (await app.browserWindow(page)).evaluate((window) => window.destroy());
    await expect.poll(countOpen).toBe(0);
  },
);
