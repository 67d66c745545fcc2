import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { answerDialogs, appArguments, catchNotifications, menu, send } from '../support/app.js';
import { scratchFolder } from '../support/scratch.js';
import { button, expect, gate, long, region, test, textbox, turn } from '../support/window.js';

test('a second launch opens its project beside the first', async ({ openWindow, server }) => {
  server.add({ text: 'Working in the first', hold: gate().hold }, { text: 'Answer in the second.' });
  const { app, page, env, root } = await openWindow();
  const launchAgain = (...args) =>
    promisify(execFile)(process.env.SIGHTLINE_TEST_ELECTRON, appArguments(args), { env });
  await send(page, 'First project');
  await expect(region(page, 'Transcript')).toContainText('Working in the first');

  const [second] = await Promise.all([
    app.waitForEvent('window'),
    launchAgain(scratchFolder({}, 'project'), ...server.model('chat').args, '--mode', 'full'),
  ]);
  await send(second, 'Second project');
  await expect(region(second, 'Transcript')).toContainText('Answer in the second.');
  for (const each of [page, second]) await expect(each.getByRole('navigation').getByRole('listitem')).toHaveCount(1);

  const window = await app.browserWindow(page);
  expect(await window.evaluate((browser) => browser.getTitle())).toBe(`project (${path.dirname(root)}) – Sightline`);
});

test('closing a window asks while a turn or a command runs in it', async ({ openWindow, launchWindow, server }) => {
  const serve = { name: 'shell', args: { command: 'sleep 600', wait_seconds: 0 } };
  server.add({ text: 'Working in the first', hold: gate().hold });
  const { app, page, root } = await openWindow();
  await send(page, 'First project');
  await expect(region(page, 'Transcript')).toContainText('Working in the first');
  const window = await app.browserWindow(page);
  await answerDialogs(app, 0);
  await window.evaluate((browser) => browser.close());
  await expect.poll(() => app.evaluate(() => globalThis.asked)).toBe(1);
  await expect(region(page, 'Now')).toBeVisible();
  await answerDialogs(app, 1);
  await Promise.all([page.waitForEvent('close'), window.evaluate((browser) => browser.close())]);

  const { page: reopened } = await launchWindow([root]);
  await expect(region(reopened, 'Transcript')).toContainText(/First project.*Interrupted/);

  // The second has no turn, only a command that is still running.
  const { page: second } = await openWindow({ mode: 'full' });
  await turn(second, server, 'Second project', { calls: [serve] });
  const beside = await app.browserWindow(second);
  await answerDialogs(app, 0);
  await beside.evaluate((browser) => browser.close());
  await expect.poll(() => app.evaluate(() => globalThis.asked)).toBe(3);
  await expect(region(second, 'Transcript')).toContainText('Finished Second project');
});

for (const moment of ['closing', 'closed']) {
  test(
    `a project opens again while its window is ${moment} but not yet forgotten`,
    long,
    async ({ openWindow, server }) => {
      const { app, page, root } = await openWindow({ mode: 'full' });
      await turn(page, server, 'Before');
      const window = await app.browserWindow(page);
      const closeAndLaunch = ({ app }, { window, root, moment }) => {
        const launch = () => app.emit('second-instance', {}, [], root, { args: [root], cwd: root });
        if (moment === 'closed') window.prependOnceListener('closed', launch);
        window.close();
        if (moment === 'closing') launch();
      };
      const [reopened] = await Promise.all([
        app.waitForEvent('window'),
        app.evaluate(closeAndLaunch, { window, root, moment }),
      ]);
      await expect(region(reopened, 'Transcript')).toContainText('Finished Before');
      const request = await turn(reopened, server, 'After', {
        calls: [{ name: 'shell', args: { command: 'echo ran' } }],
      });
      expect(request.messages.at(-1).text).toBe('ran\n[exit 0]');
    },
  );
}

test('a session out of sight is marked and announced, and is renamed from the sidebar', async ({
  openWindow,
  server,
}) => {
  const { hold, release } = gate();
  server.add({ text: 'Slow answer.', hold });
  const { app, page } = await openWindow();
  const sidebar = page.getByRole('navigation');
  const notifications = await catchNotifications(app);
  await send(page, 'Take your time.');
  await expect(region(page, 'Transcript')).toContainText('Slow answer.');
  await textbox(page, 'Message').fill('A draft for the first');
  await menu(app, page, 'new-session');
  await expect(textbox(page, 'Message')).toHaveValue('');

  release();
  await expect(sidebar).toContainText('finished');
  expect((await notifications()).at(-1).title).toBe('Finished: project');
  await app.evaluate(() => globalThis.notifications.at(-1).emit('click'));
  await expect(textbox(page, 'Message')).toHaveValue('A draft for the first');
  await expect(sidebar).not.toContainText('finished');

  await sidebar.getByRole('listitem').hover();
  await button(sidebar, 'Session actions').click();
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await expect(textbox(sidebar, 'Title')).toBeFocused();
  await page.keyboard.type('A better name\n');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('A better name');
});

test(
  'a signal ends a busy app without a question, queued text comes back, and a deleted session does not',
  long,
  async ({ open, server }) => {
    server.add({ text: 'An answer.' }, { text: 'Still going', hold: gate().hold });
    const { app, page, reopen } = await open();
    await send(page, 'Throwaway question');
    await expect(page.getByText('An answer.').first()).toBeVisible();
    const sessions = (within) => within.getByRole('navigation', { name: 'Sessions' });
    await sessions(page)
      .getByRole('button', { name: /Throwaway question/ })
      .press('Delete');
    await page.getByRole('button', { name: 'Delete', exact: true }).click();
    await expect(page.getByText('Throwaway question')).toHaveCount(0);
    await send(page, 'Start.');
    await expect(region(page, 'Transcript')).toContainText('Still going');
    await send(page, 'And then this');
    await expect(textbox(page, 'Message')).toHaveValue('');
    await Promise.all([app.waitForEvent('close'), app.process().kill('SIGTERM')]);

    const { page: again } = await reopen();
    await expect(region(again, 'Transcript')).toContainText('Interrupted');
    await expect(textbox(again, 'Message')).toHaveValue('And then this');
    await expect(again.getByRole('textbox', { name: 'Message' })).toBeVisible();
    await expect(again.getByText('Throwaway question')).toHaveCount(0);
  },
);
