// Playwright's `test`, with the built `sightline serve --web` behind a tunnel, and a phone-sized Chromium.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { chromium } from '@playwright/test';
import { cleanEnvironment, scratchRepository } from './scratch.js';
import { startTcpProxy } from './tcp-proxy.js';
import { test as base, button, expect, textbox } from './window.js';

const bin = fileURLToPath(new URL('../../bin/sightline.js', import.meta.url));

export const handset = { viewport: { width: 390, height: 750 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

export const test = base.extend({
  chromium: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const browser = await chromium.launch({
        executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
        args: ['--disable-gpu', '--disable-quic'],
        env: cleanEnvironment(),
      });
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],

  /** `browse(address, device)` opens a browser with nothing stored. An error in any of its pages fails the test. */
  async browse({ chromium }, use) {
    const errors = [];
    await use(async (address, device = handset) => {
      const context = await chromium.newContext(device);
      context.setDefaultTimeout(40_000);
      context.on('weberror', (thrown) => errors.push(thrown.error().stack || String(thrown.error())));
      const page = await context.newPage();
      await page.goto(address);
      return page;
    });
    for (const context of chromium.contexts()) await context.close();
    expect(errors).toEqual([]);
  },

  /** `serve(...)` serves a new repository, and any `others`. Its `start(...args)` is another command in the same home. */
  async serve({ server }, use) {
    const started = [];
    const tunnel = await startTcpProxy();
    tunnel.address = `http://127.0.0.1:${tunnel.port}`;
    await use(async ({ files, name, wire = 'chat', mode = 'ask', others = [] }) => {
      const root = scratchRepository(files, name);
      const model = server.model(wire);
      const env = cleanEnvironment({ ...model.env, ELECTRON_RUN_AS_NODE: '1' });
      const start = (...args) => {
        const child = spawn(process.env.SIGHTLINE_TEST_ELECTRON, [bin, ...args], { cwd: root, env });
        const command = { child, output: '', done: once(child, 'close').then(([code]) => code) };
        child.stdin.end();
        for (const stream of [child.stdout, child.stderr])
          stream.on('data', (text) => {
            command.output += text;
          });
        started.push(command);
        return command;
      };
      const flags = ['--port', '0', '--public-url', tunnel.address, '--mode', mode, ...model.args];
      const serving = start('serve', '--web', ...flags, root, ...others);
      await expect.poll(() => serving.output, { timeout: 60_000 }).toContain('#pair=');
      tunnel.targetPort = Number(/from http:\/\/[^:]+:(\d+)/.exec(serving.output)[1]);
      return { root, model, tunnel, start, link: /http\S+#pair=\S+/.exec(serving.output)[0] };
    });
    tunnel.close();
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ done }) => done));
  },
});

export async function pair(page, name = 'Test phone') {
  await textbox(page, 'This device’s name').fill(name);
  await button(page, 'Pair').click();
}

export async function tapSend(page, text, how = 'Send') {
  await textbox(page, 'Message').fill(text);
  await button(page, how).tap();
}

/** Playwright can only tap, so the finger is moved through Chromium's own protocol. */
export async function swipeDown(page) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
  await touch('touchStart', { x: 100, y: 150 });
  for (let y = 170; y <= 450; y += 20) await touch('touchMove', { x: 100, y });
  await touch('touchEnd');
}

/** The elements that reach beyond the screen's sides, unless something around them cuts them off on purpose. */
export const overflowing = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('body *:not(.clip *, .offscreen, .offscreen *, [role="tablist"] *)')]
      .filter((element) => {
        const { left, right, width } = element.getBoundingClientRect();
        return width > 1 && (left < -1 || right > document.documentElement.clientWidth + 1);
      })
      .map((element) => element.outerHTML.slice(0, 120)),
  );
