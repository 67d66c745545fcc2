import fs from 'node:fs';
import path from 'node:path';
import { appEnvironment, send } from '../support/app.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { expect, gate, long, region, test } from '../support/window.js';

/** Playwright cannot drive a page that has crashed, so the new one is reached through the main process. */
const inPage = (app, script) =>
  app.evaluate(
    ({ BrowserWindow }, script) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(script),
    script,
  );

const crashPage = (app) =>
  app.evaluate(({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    webContents.forcefullyCrashRenderer();
    return new Promise((loaded) => webContents.once('did-finish-load', () => loaded()));
  });

test(
  'a turn outlives a damaged ledger, a bug in the main process, and pages that crash',
  long,
  async ({ launch, server }) => {
    const { hold, release } = gate();
    server.add(
      { text: 'Private words so far', calls: [{ name: 'write', args: { path: 'a.txt', content: 'new\n' } }], hold },
      { text: 'All written.' },
    );
    const model = server.model('chat');
    const env = appEnvironment(model.env);
    const home = writeFiles(env.SIGHTLINE_HOME, { 'ledger.db': 'garbage'.repeat(1000) });
    const root = scratchFolder();
    const { app, page } = await launch([root, ...model.args, '--mode', 'ask'], env);
    await expect(page.getByText(`set aside in ${path.join(home, 'damaged')}`)).toBeVisible();

    await app.evaluate(({ dialog }) => {
      globalThis.told = [];
      dialog.showMessageBox = async (...given) => globalThis.told.push(given.at(-1).detail) && { response: 0 };
    });
    const told = () => app.evaluate(() => globalThis.told.join('\n'));
    const text = () => inPage(app, 'document.body.innerText');
    await send(page, 'Private request');
    await expect(region(page, 'Transcript')).toContainText('Private words so far');
    await app.evaluate(() => {
      setTimeout(() => JSON.parse('Private'));
    });
    await expect.poll(told).toMatch(/not valid JSON\s+Your sessions are saved/);
    await app.evaluate(() => void Promise.reject(new RangeError('Private rejection')));
    await expect.poll(told).toContain('Private rejection');

    await crashPage(app);
    await expect.poll(text).toContain('Private words so far');
    release();
    await expect.poll(text).toContain('Reject with reason');
    await crashPage(app);
    const allow = `[...document.querySelectorAll('button')].find((one) => /^Allow(?!\\s+[a-z])/.test(one.innerText))?.click()`;
    await expect.poll(() => inPage(app, allow).then(text)).toContain('All written.');
    expect(fs.readFileSync(path.join(root, 'a.txt'), 'utf8')).toBe('new\n');
    await crashPage(app);
    await expect.poll(text).toContain('All written.');

    const log = fs.readFileSync(path.join(home, 'logs/sightline.log'), 'utf8');
    expect(log).toMatch(/set aside.*uncaught: SyntaxError.*uncaught: RangeError.*page ended.*page ended/s);
    expect(log).not.toMatch(new RegExp(`Private|${server.key}`));
  },
);
