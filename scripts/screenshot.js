// Takes docs/images/window-light.png and window-dark.png: the real app, working on a fixture with a scripted model.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';
import { appEnvironment, launchApp, quit, send } from '../test/support/app.js';
import { scratchRepository } from '../test/support/scratch.js';
import { startScriptedServer } from '../test/support/scripted-server.js';
import { findElectron } from './electron-runtime.js';

const here = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const run = (command, ...args) => spawnSync(command, args, { stdio: 'inherit' }).status ?? 1;

if (process.platform === 'linux' && !process.env.DISPLAY) {
  process.exit(run('xvfb-run', '-a', '-s', '-screen 0 1600x1000x24', process.execPath, here('screenshot.js')));
}
if (run(process.execPath, here('build.js')) !== 0) process.exit(1);

const files = {
  'package.json': '{ "type": "module" }\n',
  'src/queue.js':
    'export const jobs = [];\nexport const enqueue = (event, { delay }) => jobs.push({ event, delay });\n',
  'src/send.js': `import { enqueue } from './queue.js';

export async function send(event, post) {
  try {
    await post(event.url, event.payload);
  } catch (error) {
    console.warn('webhook failed', error.message);
  }
}
`,
  'send.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { jobs } from './src/queue.js';
import { send } from './src/send.js';

test('delivers a webhook', () => send({ attempts: 0 }, async () => {}));
test('queues nothing after a delivery', () => assert.equal(jobs.length, 0));
`,
};

const todos = [
  { text: 'Trace what happens when a delivery fails', status: 'done' },
  { text: 'Put failed events back on the queue, with backoff', status: 'active' },
  { text: 'Test the delays and the last attempt', status: 'pending' },
];
const edit = {
  path: 'src/send.js',
  old_string: "    console.warn('webhook failed', error.message);",
  new_string:
    '    const attempts = event.attempts + 1;\n    enqueue({ ...event, attempts }, { delay: 2 ** attempts * 1000 });',
};
const summary = `## Goal
Retry failed webhook deliveries with exponential backoff.
## Important details
- The queue already takes a delay.
## Work status
- Done: traced the send path.
- Under way: requeue on failure.
## Next steps
- Cap the attempts, then run the tests.
## Relevant files
- src/send.js`;
const server = await startScriptedServer(
  [
    { text: 'Invoices are rounded once, on the total.' },
    { text: 'Two tests share one queue.' },
    {
      text: 'I’ll trace how a webhook is sent and what happens when it fails.',
      calls: ['src/send.js', 'src/queue.js', 'send.test.js'].map((path) => ({ name: 'read', args: { path } })),
    },
    { calls: [{ name: 'shell', args: { command: 'node --test' } }] },
    {
      text: 'The queue already takes a delay, so this needs only the sender and its tests.',
      calls: [{ name: 'todo', args: { todos } }],
    },
    {
      text: 'The catch block swallows the error. I’ll put the event back on the queue.',
      calls: [{ name: 'edit', args: edit }],
    },
  ],
  { summary: { text: summary } },
);

const model = server.model('messages');
const errors = [];
const { app, page } = await launchApp({
  executablePath: findElectron(),
  args: [scratchRepository(files, 'billing-api'), ...model.args],
  env: appEnvironment(model.env),
  errors,
});
const shows = (text) => expect(page.locator('body')).toContainText(text, { timeout: 30_000 });
const click = (name) => page.getByRole('button', { name, exact: true }).click();

try {
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setContentSize(1440, 960));
  for (const [question, answer] of [
    ['Where are invoices rounded?', 'on the total'],
    ['Why is CI flaky?', 'one queue'],
  ]) {
    await send(page, question);
    await shows(answer);
    await expect(page.getByRole('region', { name: 'Now' })).toBeHidden();
    await click('New session');
  }
  await send(page, "Retry failed webhooks with backoff. Don't touch anything in migrations/.");
  await click('Allow');
  await shows('Allow this edit?');
  await page.getByRole('button', { name: /up to date/ }).click();
  await shows('exponential backoff');
  await send(page, 'Also update the docs');
  await shows('Queued');
  await page.getByRole('textbox', { name: 'Reason' }).fill('Keep the warning, and stop after five attempts');
  await expect(page.getByText('const', { exact: true })).toBeVisible();

  for (const [theme, background] of [
    ['light', 'rgb(252, 252, 251)'],
    ['dark', 'rgb(23, 24, 27)'],
  ]) {
    await page.evaluate((value) => window.sightline.call('settings.write', { path: ['theme'], value }), theme);
    await expect(page.locator('body')).toHaveCSS('background-color', background);
    await page.screenshot({ path: here(`../docs/images/window-${theme}.png`) });
  }
  expect([...errors, ...server.refusals]).toEqual([]);
} finally {
  await quit(app);
  await server.close();
}
