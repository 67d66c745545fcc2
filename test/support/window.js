// Playwright's `test`, with fixtures for the real app and a scripted model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test as base, expect } from '@playwright/test';
import { appEnvironment, launchApp, launchSharedApp, quit, send } from './app.js';
import { scratchRepository } from './scratch.js';
import { startScriptedServer } from './scripted-server.js';

export { expect };

const readme = { 'README.md': '# Fixture\n' };

export const test = base.extend({
  /** The size of the worker's display. A large one costs time at every start. */
  displaySize: ['1600x1000', { scope: 'worker', option: true }],

  /** With no desktop, each worker gets a display, so that its windows lose neither focus nor clipboard to another's. */
  display: [
    async ({ displaySize }, use) => {
      if (!process.env.XAUTHORITY?.includes('xvfb-run')) return use();
      const xvfb = spawn(
        'Xvfb',
        ['-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-screen', '0', `${displaySize}x24`],
        {
          stdio: ['ignore', 'pipe', 'ignore'],
        },
      );
      process.env.DISPLAY = `:${Number(await once(xvfb.stdout, 'data'))}`;
      await use();
      xvfb.kill();
    },
    { scope: 'worker', auto: true },
  ],

  /** Give it replies with `server.add`. A request that it refuses fails the test. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async server({}, use) {
    const server = await startScriptedServer();
    await use(server);
    await server.close();
    expect(server.refusals).toEqual([]);
  },

  /** `launch(args, env)` starts an app for this test alone. An error in any page fails the test. */
  async launch({ server: _outlivesTheApp }, use) {
    const running = new Set();
    const errors = [];
    await use(async (args = [], env = appEnvironment()) => {
      const { app, page } = await launchApp({ args, env, errors });
      running.add(app);
      app.on('close', () => running.delete(app));
      return { app, page, env };
    });
    for (const app of running) await quit(app);
    expect(errors).toEqual([]);
  },

  /** `open({ files, name, wire, mode })` launches an app on a new repository and the scripted model. So does `reopen()`. */
  async open({ server, launch }, use) {
    await use(async ({ files = readme, name, wire = 'chat', mode = 'ask' } = {}) => {
      const root = scratchRepository(files, name);
      const model = server.model(wire);
      const env = appEnvironment(model.env);
      const reopen = () => launch([root, ...model.args, '--mode', mode], env);
      return { ...(await reopen()), root, reopen };
    });
  },

  /** Playwright starts a new worker after a failure, so no test gets the app that another has failed in. */
  sharedApp: [
    async ({ display: _outlivesTheApp }, use) => {
      const shared = await launchSharedApp();
      await use(shared);
      await quit(shared.app);
    },
    { scope: 'worker', timeout: 120_000 },
  ],

  /**
   * Like `launch`, but opens a window in the worker's app, which costs far less. Settings, keys and the stand-ins for
   * Electron's dialogs, shell and notifications are put back afterwards. Other projects' sessions stay in the ledger.
   */
  async launchWindow({ sharedApp, server: _outlivesTheWindow }, use) {
    await use(sharedApp.launchWindow);
    await sharedApp.reset();
    expect(sharedApp.errors.splice(0)).toEqual([]);
  },

  /** Like `open`, in a window of the worker's app. */
  async openWindow({ server, launchWindow }, use) {
    await use(async ({ files = readme, name, wire = 'chat', mode = 'ask' } = {}) => {
      const root = scratchRepository(files, name);
      const model = server.model(wire);
      return { ...(await launchWindow([root, ...model.args, '--mode', mode], model.env)), root };
    });
  },
});

/** The details of a test that only `npm run test:integration` plays. */
export const long = { tag: '@long' };

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const textbox = (scope, name) => scope.getByRole('textbox', { name, exact: true });
export const region = (scope, name) => scope.getByRole('region', { name, exact: true });

/** Answers the question that comes before something is destroyed. The double click must act once. */
export async function agree(page, verb, says) {
  const question = page.locator('.modal.question');
  await expect(question).toContainText(says);
  await button(question, verb).dblclick();
  await expect(question).toBeHidden();
}

/** Plays a whole turn: the model gives `replies`, then answers "Finished" and the text. Returns its last request. */
export async function turn(page, server, text, ...replies) {
  server.add(...replies, { text: `Finished ${text}` });
  await send(page, text);
  await expect(region(page, 'Transcript')).toContainText(`Finished ${text}`);
  await expect(region(page, 'Now')).toBeHidden();
  return server.steps.at(-1);
}

/** Everything that the model was sent in a request, as one text. */
export const sentIn = (request) => request.messages.map(({ text }) => text).join('\n');

/** A promise for a reply's `hold`, and the function that lets the reply go on. */
export function gate() {
  let release;
  const hold = new Promise((resolve) => {
    release = resolve;
  });
  return { hold, release };
}
