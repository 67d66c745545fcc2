// Launches the real app, for the window's tests and the screenshot script.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { _electron } from '@playwright/test';
import { chromiumFlags } from '../../scripts/electron-runtime.js';
import { cleanEnvironment, scratchFolder, writeFiles } from './scratch.js';

const appFolder = fileURLToPath(new URL('../..', import.meta.url));

export const appArguments = (args, app = appFolder) => [
  ...chromiumFlags,
  '--disable-gpu',
  '--disable-background-networking',
  app,
  ...args,
];

const hangsUp = net.createServer((socket) => socket.destroy()).unref();
await once(hangsUp.listen(0, '127.0.0.1'), 'listening');
const nowhere = `http://127.0.0.1:${hangsUp.address().port}`;

/** The first run looks for local servers. Those that a test has not placed are put where nothing answers. */
export function hideLocalServers(env) {
  const file = path.join(env.SIGHTLINE_HOME, 'settings.json');
  let settings = {};
  try {
    if (fs.existsSync(file)) settings = JSON.parse(fs.readFileSync(file, 'utf8'));
  } catch {
    // With malformed settings the app looks for none.
    return env;
  }
  const hidden = ['ollama', 'lmstudio', 'llamacpp', 'vllm'].map((id) => [id, { baseUrl: `${nowhere}/v1` }]);
  const providers = { ...Object.fromEntries(hidden), ...settings.providers };
  writeFiles(env.SIGHTLINE_HOME, { 'settings.json': JSON.stringify({ ...settings, providers }) });
  return env;
}

/** A home of its own, and nothing of the machine's but PATH and the display. */
export function appEnvironment(extra = {}) {
  const display = Object.entries(process.env).filter(([name]) => ['DISPLAY', 'XAUTHORITY'].includes(name));
  // With no session bus, no keyring or notification of the machine's is touched.
  const own = { ...Object.fromEntries(display), DBUS_SESSION_BUS_ADDRESS: 'disabled:', HF_ENDPOINT: nowhere };
  return hideLocalServers(cleanEnvironment({ ...own, ...extra }));
}

/** V8's inspector can lose a promise that settles while the main process is busy, so answers wait until it is free. */
function answerWhenFree(app) {
  const evaluate = app.evaluate.bind(app);
  const later = 'then((answer) => new Promise((done) => setImmediate(done, answer)))';
  app.evaluate = (work, argument) =>
    evaluate(
      new Function('electron', 'argument', `return Promise.resolve((${work})(electron, argument)).${later}`),
      argument,
    );
  // Playwright makes this call itself, so its answer cannot be delayed. It only reads, and can be made again.
  const browserWindow = app.browserWindow.bind(app);
  app.browserWindow = (page) =>
    browserWindow(page).catch((error) =>
      error.message.includes('garbage collected') ? browserWindow(page) : Promise.reject(error),
    );
}

/** Playwright takes a previewed page for one more window, though its errors are not the app's. */
const isPreviewed = (page) => /^(https?|chrome-error):/.test(page?.url() ?? '');

/** Whatever a page throws or logs as an error is added to `errors`. */
export async function launchApp({ args = [], env, errors, executablePath = process.env.SIGHTLINE_TEST_ELECTRON }) {
  hideLocalServers(env);
  const app = await _electron.launch({ executablePath, args: appArguments(args), env, colorScheme: null });
  answerWhenFree(app);
  app.context().on('weberror', (error) => isPreviewed(error.page()) || errors.push(error.error().stack));
  app
    .context()
    .on(
      'console',
      (message) => message.type() === 'error' && !isPreviewed(message.page()) && errors.push(message.text()),
    );
  return { app, page: await app.firstWindow() };
}

/**
 * Runs in the main process, and returns the ids of two hidden, blank windows. The app's first stays because the app quits
 * with its last. The other holds a renderer process for later pages to share, which halves what each costs to load.
 */
async function keepAlive({ app, BrowserWindow }, blankFile) {
  const [first] = BrowserWindow.getAllWindows();
  first.hide();
  app.commandLine.appendSwitch('process-per-site');
  const holder = new BrowserWindow({ show: false, webPreferences: { sandbox: true } });
  await holder.loadFile(blankFile);
  return [first.id, holder.id];
}

/** Runs in the main process. It notes what tests may replace there, so that `restore()` can put it back. */
function noteOriginals({ clipboard, dialog, nativeTheme, Notification, shell }) {
  const originals = [dialog, shell, Notification.prototype].map((object) => [
    object,
    Object.getOwnPropertyDescriptors(object),
  ]);
  const variables = new Set(Object.keys(process.env));
  return {
    restore() {
      for (const [object, properties] of originals) Object.defineProperties(object, properties);
      for (const name of Object.keys(process.env)) if (!variables.has(name)) delete process.env[name];
      clipboard.clear();
      nativeTheme.themeSource = 'system';
      globalThis.asked = 0;
    },
  };
}

/** An app for many tests, one after another. Each opens windows with `launchWindow`, and `reset` clears up after it. */
export async function launchSharedApp() {
  const env = appEnvironment();
  const errors = [];
  const settings = fs.readFileSync(path.join(env.SIGHTLINE_HOME, 'settings.json'));
  const idle = scratchFolder(
    { 'idle.html': `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">` },
    'idle',
  );
  const { app, page } = await launchApp({ args: [idle], env, errors });
  await page.waitForURL(/index\.html/);
  await page.goto('about:blank');
  // Playwright reports the blank window late, and the first test must not take that for its own.
  const [keepers] = await Promise.all([
    app.evaluate(keepAlive, path.join(idle, 'idle.html')),
    app.waitForEvent('window'),
  ]);
  const originals = await app.evaluateHandle(noteOriginals);

  return {
    app,
    errors,
    /** Hands the app a command line, as Electron does at a second launch. `keys` are added to its environment. */
    async launchWindow(args, keys = {}) {
      const [page] = await Promise.all([
        app.waitForEvent('window'),
        app.evaluate(
          ({ app }, { args, keys }) => {
            Object.assign(process.env, keys);
            app.emit('second-instance', {}, [], process.cwd(), { args, cwd: process.cwd() });
          },
          { args, keys },
        ),
      ]);
      return { app, page, env };
    },
    async reset() {
      // Unlike closing, this asks no question and stores no size. The project's turns and commands end all the same.
      await app.evaluate(({ BrowserWindow }, keepers) => {
        for (const window of BrowserWindow.getAllWindows()) if (!keepers.includes(window.id)) window.destroy();
      }, keepers);
      await originals.evaluate((originals) => originals.restore());
      fs.rmSync(path.join(env.SIGHTLINE_HOME, 'keys.json'), { force: true });
      writeFiles(env.SIGHTLINE_HOME, { 'settings.json': settings });
    },
  };
}

/** Makes the app's next questions get the button of this number, and counts them in `globalThis.asked`. */
export const answerDialogs = (app, response) =>
  app.evaluate(({ dialog }, response) => {
    dialog.showMessageBox = async () => {
      globalThis.asked = (globalThis.asked ?? 0) + 1;
      return { response };
    };
  }, response);

/** Quits as a user would, agreeing to interrupt whatever still runs. */
export async function quit(app) {
  await answerDialogs(app, 1);
  await app.close();
}

export async function send(page, text, key = 'Enter') {
  const box = page.getByRole('textbox', { name: 'Message' });
  await box.fill(text);
  await box.press(key);
}

/** Sends the engine a command, as the page would. */
export const ask = (page, name, input) =>
  page.evaluate(([name, input]) => window.sightline.call(name, input), [name, input]);

/** The user comes back to the window, which then reads again what may have changed outside it. */
export const comeBack = (page) => page.evaluate(() => window.dispatchEvent(new Event('focus')));

/** Chooses an item of the native menu. */
export async function menu(app, page, id) {
  await app.evaluate(
    ({ Menu }, { id, window }) => Menu.getApplicationMenu().getMenuItemById(id).click(undefined, window),
    { id, window: await app.browserWindow(page) },
  );
}

/** Unlike Playwright's keys, these go on to the native menu. */
export async function press(app, page, keyCode, ...modifiers) {
  const window = await app.browserWindow(page);
  await window.evaluate(
    ({ webContents }, key) => {
      for (const type of ['keyDown', 'keyUp']) webContents.sendInputEvent({ type, ...key });
    },
    { keyCode, modifiers },
  );
}

export async function resize(app, page, width, height) {
  const window = await app.browserWindow(page);
  await window.evaluate((window, size) => window.setSize(...size), [width, height]);
}

/** Keeps notifications from being shown. The result reads those that have been raised since. */
export async function catchNotifications(app) {
  await app.evaluate(({ Notification }) => {
    globalThis.notifications = [];
    Notification.prototype.show = function () {
      globalThis.notifications.push(this);
    };
  });
  return () => app.evaluate(() => globalThis.notifications.map(({ title, body }) => ({ title, body })));
}
