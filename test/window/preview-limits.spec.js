// A previewed page that nobody looks at or that misbehaves, and a device that has no preview.
import { menu } from '../support/app.js';
import { pair, test as withPhone } from '../support/phone.js';
import { refIn, serveAndBrowse, test, withDevServer } from '../support/preview.js';
import { expect, long, region } from '../support/window.js';

const rude = `<!doctype html><title>Rude</title><a href="/serve.mjs" download>Download</a> <a href="fixture-app:open">App</a>
<input type="file" aria-label="Upload"> <button onclick="print(); Notification.requestPermission()">Notify</button>
<button onclick="setTimeout(() => { for (;;); })">Hang</button>`;

const files = withDevServer({ 'index.html': '<body style="background: #ffe0c0">', 'rude.html': rude });

test('a page works out of sight, reaches nothing of the system, and recovers', long, async ({ open, server }) => {
  test.setTimeout(120_000);
  const { app, page, url, browse } = await serveAndBrowse(
    await open({ files, mode: 'auto', wire: 'messages' }),
    server,
  );
  await menu(app, page, 'new-session');
  await (await app.browserWindow(page)).evaluate((window) => window.hide());
  await browse({ action: 'open', url });
  await browse({ action: 'resize', width: 400, height: 600 });
  await browse({ action: 'screenshot' });
  const [, base64] = /"data":"([\w+/=]{200,})"/.exec(JSON.stringify(server.steps.at(-1).body));
  const shot = await app.evaluate(({ nativeImage }, base64) => {
    const image = nativeImage.createFromBuffer(Buffer.from(base64, 'base64'));
    return { ...image.getSize(), corner: [...image.toBitmap().subarray(0, 3)].reverse() };
  }, base64);
  expect(shot).toEqual({ width: 400, height: 600, corner: [0xff, 0xe0, 0xc0] });

  const openRude = () => browse({ action: 'open', url: `${url}rude.html` });
  const structure = await openRude();
  const click = (words) => browse({ action: 'click', ref: refIn(structure, words) });
  expect(await click('link "Download"')).toMatch(/download of .* was cancelled/);
  expect(await click('button "Upload"')).toContain('asked for a file');
  expect(await click('button "Notify"')).toContain('refused the permission');
  expect(await click('link "App"')).toContain('fixture-app:open was not opened');
  expect(await click('button "Hang"')).toContain('does not answer');
  expect(await openRude()).toContain('button "Hang"');

  await app.evaluate(({ webContents }) =>
    webContents
      .getAllWebContents()
      .find((contents) => contents.getURL().endsWith('rude.html'))
      .forcefullyCrashRenderer(),
  );
  expect(await browse({ action: 'read' })).toContain('has crashed');
  expect(await openRude()).toMatch(/400 × 600.*button "Hang"/s);
  await expect(region(page, 'Preview')).toBeHidden();
});

withPhone('a paired device has no Preview tab', long, async ({ serve, browse }) => {
  const page = await browse((await serve({ files: { 'a.txt': '' } })).link);
  await pair(page);
  await page.setViewportSize({ width: 1400, height: 800 });
  await expect(page.getByRole('tab', { name: 'Usage' })).toBeVisible();
  await expect(page.getByRole('tab', { name: 'Preview' })).toHaveCount(0);
});
