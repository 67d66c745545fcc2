import fs from 'node:fs';
import path from 'node:path';
import { violationsIn } from '../support/accessibility.js';
import { ask, send } from '../support/app.js';
import { cheatingRun, request, setRate, shop } from '../support/cheating-run.js';
import { handset, overflowing, pair, swipeDown, tapSend, test } from '../support/phone.js';
import { scratchRepository } from '../support/scratch.js';
import { button, expect, gate, long, region, sentIn, textbox } from '../support/window.js';

const read = (text) => ({ text, calls: [{ name: 'read', args: { path: 'js/price.js' } }] });
const heading = (page, name) => page.getByRole('heading', { name, exact: true });
const priceIn = (root) => fs.readFileSync(path.join(root, 'js/price.js'), 'utf8');

async function expectUsable(page) {
  expect(await overflowing(page)).toEqual([]);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    expect(await violationsIn(page, colorScheme)).toEqual([]);
  }
  await expect(region(page, 'Problem')).toBeHidden();
}

test(
  'a phone pairs, rejects an edit with a reason, steers and stops, and loses nothing to a cut or a reload',
  long,
  async ({ serve, browse, server }) => {
    const [thinking, away, endless] = [gate(), gate(), gate()];
    server.add(
      { ...setRate('1.0', '1.1'), text: 'Raising the rate.' },
      { ...read('Looking for the right rate.'), hold: thinking.hold },
      { ...read('Said while the phone was away.'), hold: away.hold, holdAt: 'start' },
      { text: 'This never ends.', hold: endless.hold },
    );
    const { root, link, tunnel } = await serve({ files: shop });
    const page = await browse(link);
    await expect(heading(page, 'Pair this device')).toBeVisible();
    expect(page.url()).toBe(`${tunnel.address}/`);
    await expectUsable(page);
    await pair(page);

    // The Enter of a keyboard on the screen makes a new line.
    await textbox(page, 'Message').pressSequentially('Add\ntax');
    await expect(textbox(page, 'Message')).toHaveValue('Add\ntax');
    await button(page, 'Send').tap();
    await expect(region(page, 'Approval')).toContainText('net * 1.1');
    await expect(page).toHaveTitle(/^\(1\) Waiting for you/);
    await expect(button(page, 'Inbox, 1 waiting')).toBeVisible();
    await expect(button(page, 'Always…')).toBeHidden();
    await expect(textbox(page, 'Message')).not.toBeFocused();
    await textbox(page, 'Reason').fill('The tax is 20 percent.');
    await page.reload();
    await expect(textbox(page, 'Reason')).toHaveValue('The tax is 20 percent.');
    await expect(button(page, 'Allow')).toBeEnabled();
    for (const name of ['Reject with reason', 'Allow', 'Stop'])
      await expect(button(page, name)).toBeInViewport({ ratio: 1 });
    await expectUsable(page);
    await button(page, 'Reject with reason').tap();
    await expect.poll(() => server.steps.length).toBe(2);
    expect(sentIn(server.steps[1])).toContain('The tax is 20 percent.');
    expect(priceIn(root)).toBe(shop['js/price.js']);
    await expect(page).toHaveTitle('project – Sightline');

    await tapSend(page, 'Leave the helpers alone.', 'Interject');
    await expect(textbox(page, 'Message')).toHaveValue('');
    thinking.release();
    await expect.poll(() => server.steps.length).toBe(3);
    expect(sentIn(server.steps[2])).toContain('Leave the helpers alone.');

    tunnel.cut();
    away.release();
    await expect.poll(() => server.steps.length).toBe(4);
    await tapSend(page, 'Sent during the cut.', 'Queue');
    await expect(region(page, 'Transcript')).not.toContainText('while the phone was away');
    tunnel.restore();
    await page.evaluate(() => window.dispatchEvent(new Event('online')));
    await expect(page.locator('.sentence', { hasText: 'Said while the phone was away.' })).toHaveCount(1);
    await expect(page.locator('.queued')).toHaveText([/Sent during the cut\./]);

    await button(page, 'Stop').tap();
    await expect(region(page, 'Now')).toBeHidden();
    await expect(textbox(page, 'Message')).toHaveValue('Sent during the cut.');
    expect(server.steps).toHaveLength(4);
    endless.release();
  },
);

test(
  'an unpaired browser gets nothing, a link works once, and a revoked phone is thrown out at once',
  long,
  async ({ serve, browse, server }) => {
    server.add({ text: 'A private answer.' });
    const { link, tunnel, start } = await serve({ files: shop, name: 'private-project' });
    const phone = await browse(link);
    await pair(phone);
    await tapSend(phone, 'A private question.');
    await expect(region(phone, 'Transcript')).toContainText('A private answer.');

    const other = await browse(tunnel.address);
    await expect(heading(other, 'This device is not paired')).toBeVisible();
    const answers = await other.evaluate(async () => [
      (await fetch('/api/device')).status,
      await new Promise((resolve) => {
        const socket = new WebSocket('/api/link', 'sightline');
        socket.onopen = socket.onerror = ({ type }) => resolve(type);
      }),
    ]);
    expect(answers).toEqual([401, 'error']);
    await textbox(other, 'Pairing link').fill(link);
    await pair(other, 'Second phone');
    await expect(other.locator('.callout')).toContainText(/used/);
    await expect(other.locator('body')).not.toContainText('private');

    await button(phone, 'More').tap();
    await expect(phone.getByRole('menuitem', { name: 'Rename…' })).toBeVisible();
    await expect(phone.getByRole('menuitem', { name: 'Terminal' })).toBeHidden();
    expect(await start('devices', 'grant', 'Test phone', 'shell').done).toBe(0);
    await phone.getByRole('menuitem', { name: 'Terminal' }).tap();
    await expect(region(phone, 'Terminal')).toBeVisible();

    expect(await start('devices', 'revoke', 'Test phone').done).toBe(0);
    await expect(heading(phone, 'This device’s pairing was revoked')).toBeVisible();
    await expect(phone.locator('body')).not.toContainText('private');
    expect(await phone.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);
  },
);

test(
  'a long turn can be read with a finger at 360 px, and Back closes each sheet',
  long,
  async ({ serve, browse, server }) => {
    server.add(...cheatingRun.map(([reply], at) => ({ text: `Step ${at + 1}.`, ...reply })));
    const { link } = await serve({ files: shop, mode: 'full' });
    const page = await browse(link, { ...handset, viewport: { width: 360, height: 640 } });
    await pair(page);
    await tapSend(page, request);
    await expect(page.locator('.receipt')).toContainText('3 files changed', { timeout: 60_000 });
    await expectUsable(page);

    await swipeDown(page);
    await expect(button(page, 'Jump to latest')).toBeVisible();

    await button(page, 'Review').tap();
    await expect(page.getByRole('dialog')).toContainText('Math.floor');
    await expect(button(page, 'Revert all…')).toBeHidden();
    await expectUsable(page);
    await button(page, 'View js/helpers.js').tap();
    await expect(page.locator('.modal')).toHaveCount(2);
    await page.waitForFunction(() => history.state?.sheets === 2);
    for (const left of [1, 0]) {
      await page.goBack();
      await expect(page.locator('.modal')).toHaveCount(left);
    }

    await button(page, 'Sessions').tap();
    await expectUsable(page);
    await button(page, 'New session').tap();
    await expect(page.getByRole('dialog')).toBeHidden();
    await expect(heading(page, 'New session')).toBeVisible();
    await page.waitForFunction(() => !history.state?.sheets);
  },
);

test(
  'a desktop browser chooses a project, has shortcuts, keeps each tab’s draft and loads a newer build',
  long,
  async ({ serve, browse }) => {
    const { link, tunnel } = await serve({ files: shop, name: 'shop', others: [scratchRepository(shop, 'stall')] });
    const page = await browse(link, { viewport: { width: 1300, height: 800 } });
    await pair(page);
    await page.getByRole('button', { name: /^stall/ }).click();
    await textbox(page, 'Message').fill('In the first tab');
    await expect(page).toHaveTitle('stall – Sightline');

    const second = await page.context().newPage();
    await second.goto(tunnel.address);
    await expect(textbox(second, 'Message')).toHaveValue('In the first tab');
    await textbox(second, 'Message').fill('In the second tab');
    await button(second, 'Projects and this device').click();
    await second.getByRole('dialog').getByRole('button', { name: /^shop/ }).click();
    await expect(second).toHaveTitle('shop – Sightline');

    // The page is made to look older than the one that is served.
    await page.evaluate(() => document.querySelector('script[src]').setAttribute('src', './assets/older.js'));
    const reloaded = page.waitForEvent('load');
    tunnel.cut();
    tunnel.restore();
    await reloaded;
    await expect(page).toHaveTitle('stall – Sightline');
    await expect(textbox(page, 'Message')).toHaveValue('In the first tab');

    await page.keyboard.press('ControlOrMeta+k');
    await expect(page.getByRole('option', { name: /Toggle Sidebar/ })).toBeVisible();
    await expect(page.getByRole('option', { name: /Quit|Open Folder|New Shell/ })).toHaveCount(0);
    await page.getByRole('option', { name: /Inbox/ }).click();
    await expect(page.getByRole('dialog')).toContainText('Nothing is waiting');
    await expect(region(page, 'Problem')).toBeHidden();
  },
);

test(
  'a phone answers the approval of a sightline run that has no terminal',
  long,
  async ({ serve, browse, server }) => {
    const watched = gate();
    server.add(
      { ...setRate('1.0', '1.2'), text: 'Adding the tax.', hold: watched.hold },
      { text: 'The tax is added.' },
    );
    const { root, link, model, start } = await serve({ files: shop });
    const page = await browse(link);
    await pair(page);
    await button(page, 'Sessions').tap();
    const run = start('run', ...model.args, '--mode', 'ask', 'Add the tax');
    await page.getByRole('button', { name: /^Add the tax/ }).tap();
    await expect(region(page, 'Transcript')).toContainText('Adding the tax.');
    watched.release();
    await button(page, 'Allow').tap();
    expect(await run.done).toBe(0);
    expect(run.output).toContain('Test phone');
    expect(priceIn(root)).toContain('net * 1.2');
    await expect(region(page, 'Transcript')).toContainText('The tax is added.');
  },
);

test(
  'a phone with no grant reads a plan at full width, and is offered only its modes',
  long,
  async ({ serve, browse, server }) => {
    const plan = '- Change the rate with care.\n'.repeat(40);
    server.add({ text: 'My plan.', calls: [{ name: 'propose_plan', args: { plan } }] }, { text: 'Begun.' });
    const { link } = await serve({ files: shop, mode: 'plan' });
    const page = await browse(link);
    await pair(page);
    await tapSend(page, 'Plan the tax');
    expect((await page.locator('.approval-plan > .grow').boundingBox()).width).toBeGreaterThan(330);
    await expect(button(page, 'Approve in Auto')).toBeHidden();
    await button(page, 'Approve in Ask').tap();
    await expect(region(page, 'Transcript')).toContainText('Begun.');
    await page.getByTitle('Mode', { exact: true }).tap();
    await expect(page.getByRole('menuitemradio')).toHaveText([/^Plan/, /^Ask/]);
    await page.keyboard.press('Escape');

    await page.setViewportSize({ width: 750, height: 300 });
    await button(page, 'Sessions').tap();
    await page.getByRole('button', { name: /^Plan the tax/ }).tap();
    await expect(page.getByRole('dialog')).toBeHidden();

    const script = await page.evaluate(() =>
      performance.getEntriesByName(document.querySelector('script[src]').src)[0].toJSON(),
    );
    expect(script.encodedBodySize).toBeLessThan(script.decodedBodySize / 2);
  },
);

test(
  'a page dials a stopped server only when asked, and then hears of all projects again',
  long,
  async ({ open, browse, server }) => {
    server.add({ ...setRate('1.0', '1.2'), text: 'Adding the tax.' });
    const { app, page: desk } = await open({ files: shop });
    const setWeb = (value) => ask(desk, 'settings.write', { path: ['web'], value });
    const served = async () => (await ask(desk, 'devices.list', {})).result.servers;
    await setWeb({ enabled: true, port: 0 });
    await Promise.all([
      app.waitForEvent('window'),
      ask(desk, 'window.openProject', { root: scratchRepository(shop, 'stall') }),
    ]);
    await expect.poll(served).toHaveLength(1);
    const { link } = (await ask(desk, 'devices.invite', {})).result;
    const page = await browse(link);
    await pair(page);
    await page.getByRole('button', { name: /^stall/ }).tap();
    await send(desk, 'Add the tax');
    await expect(page).toHaveTitle(/^\(1\) Waiting for you/);

    const line = region(page, 'Connection');
    await setWeb({ enabled: false });
    await expect(line).toContainText('stopped serving');
    await button(line, 'Try again').tap();
    await expect(line).toContainText('cannot be reached');
    await expect(page).toHaveTitle('stall – Sightline');
    await setWeb({ enabled: true, port: Number(new URL(link).port) });
    await expect.poll(served).toHaveLength(1);
    await button(line, 'Try again').tap();
    await expect(line).toBeHidden();
    await expect(page).toHaveTitle(/^\(1\) Waiting for you/);
  },
);

test('a page whose connection drops while it loads says so', long, async ({ serve, browse }) => {
  const page = await browse((await serve({ files: shop })).link);
  await expect(button(page, 'Pair')).toBeVisible();
  await page.route('**/enter-*.js', (route) => route.abort());
  await page.reload();
  await expect(page.getByRole('alert')).toContainText('This page did not load whole.');
});
