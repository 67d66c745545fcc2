// Launches the real app, for the window's tests and the screenshot script.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { _electron } from '@playwright/test';
import { chromiumFlags } from '../../scripts/electron-runtime.js';
import { cleanEnvironment, writeFiles } from './scratch.js';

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
function hideLocalServers(env) {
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

/** Whatever a page throws or logs as an error is added to `errors`. */
export async function launchApp({ args = [], env, errors, executablePath = process.env.SIGHTLINE_TEST_ELECTRON }) {
  hideLocalServers(env);
  const app = await _electron.launch({ executablePath, args: appArguments(args), env, colorScheme: null });
  app.context().on('weberror', (error) => errors.push(error.error().stack));
  app.context().on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  return { app, page: await app.firstWindow() };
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
