import fs from 'node:fs';
import path from 'node:path';
import { ask, menu, resize, send } from '../support/app.js';
import { writeFiles } from '../support/scratch.js';
import { button, expect, gate, long, region, test, textbox, turn } from '../support/window.js';

/** One session that has finished and has been given a title, and one that is on show and still runs. */
async function withTwoSessions(open, server) {
  const opened = await open({ mode: 'full' });
  const { page } = opened;
  const sidebar = page.getByRole('navigation', { name: 'Sessions' });
  const titles = sidebar.locator('.session-item .grow');
  const row = (name) => sidebar.getByRole('button', { name });
  const choose = (name) => page.getByRole('menuitem', { name }).click();
  const heading = page.getByRole('heading', { level: 1 });

  server.answers.title = { text: 'Count to many' };
  server.add({ calls: [{ name: 'shell', args: { intent: 'Count', command: 'seq 50000' } }] }, { text: 'Counted.' });
  await send(page, 'please count for me');
  await expect(heading).toHaveText('Count to many');
  await row('New session').click();
  server.add({ text: 'Thinking', hold: gate().hold });
  await send(page, 'A long job');
  await expect(titles).toHaveText(['A long job', 'Count to many']);
  return { ...opened, sidebar, titles, row, choose, heading };
}

test('a session is renamed from the keyboard', long, async ({ openWindow, server }) => {
  const { page, sidebar, titles, row } = await withTwoSessions(openWindow, server);
  await row('Count to many').press('Shift+F10');
  await expect(page.getByRole('menuitem', { name: 'Rename' })).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(textbox(sidebar, 'Title')).toBeFocused();
  await page.keyboard.type('Numbers\n');
  await expect(titles).toHaveText(['A long job', 'Numbers']);
  await expect(row('Numbers')).toBeFocused();
});

test('a running session is stopped and archived, and a message restores it', long, async ({ openWindow, server }) => {
  const { app, page, sidebar, titles, row, choose, heading } = await withTwoSessions(openWindow, server);
  await row('A long job').click({ button: 'right' });
  await choose('Archive');
  await button(page, 'Stop and archive').click();
  await expect(titles).toHaveText(['Count to many']);
  await expect(heading).toHaveText('New session');
  await button(sidebar, 'Archived sessions').click();
  await row('A long job').click();
  await expect(button(page, 'Restore')).toBeVisible();
  await resize(app, page, 900, 700);
  server.answers.title = { text: 'Back at work' };
  server.add({ text: 'Back again.' });
  await send(page, 'Go on');
  await expect(titles).toHaveText(['Back at work', 'Count to many']);
});

test('an archived session is restored from its menu', long, async ({ openWindow, server }) => {
  const { sidebar, row, choose } = await withTwoSessions(openWindow, server);
  await row('Count to many').click({ button: 'right' });
  await choose('Archive');
  await button(sidebar, 'Archived sessions').click();
  await row('Count to many').click({ button: 'right' });
  await choose('Restore');
  await expect(sidebar).toContainText('Nothing is archived');
});

test('Storage measures the sessions, and deleting one frees its output', long, async ({ open, server }) => {
  const { page, env, sidebar } = await withTwoSessions(open, server);
  // A reply that is still streaming is kept among the outputs.
  await button(region(page, 'Now'), 'Stop').click();
  await expect(region(page, 'Now')).toBeHidden();
  writeFiles(env.SIGHTLINE_HOME, { 'damaged/once/ledger.db': 'x'.repeat(2e6) });
  await button(sidebar, 'Settings').click();
  await page.getByRole('tab', { name: 'Storage' }).click();
  const stored = page.getByRole('list', { name: 'Stored sessions' }).getByRole('listitem');
  await expect(stored).toHaveText([/^Count to many/, /^A long job/]);
  await expect(page.getByRole('tabpanel', { name: 'Storage' })).toContainText('Damaged database2.0 MB');
  await button(page, 'Delete Count to many…').click();
  await button(page, 'Delete').click();
  await expect(stored).toHaveText([/^A long job/]);
  await expect(page.getByRole('tabpanel', { name: 'Storage' })).toContainText('Command outputNone');
  expect(fs.readdirSync(path.join(env.SIGHTLINE_HOME, 'outputs'))).toEqual([]);
});

test('the session on show is renamed from the menu, and deleted with a key', long, async ({ openWindow, server }) => {
  const { app, page } = await openWindow();
  const sidebar = page.getByRole('navigation', { name: 'Sessions' });
  const titles = sidebar.locator('.session-item .grow');
  const row = (name) => sidebar.getByRole('button', { name });
  const heading = page.getByRole('heading', { level: 1 });
  await turn(page, server, 'Start.');
  await menu(app, page, 'rename');
  await expect(textbox(page, 'Title')).toBeFocused();
  await page.keyboard.type('Last one\n');
  await expect(heading).toHaveText('Last one');
  await row('Last one').press('Delete');
  await button(page, 'Delete').click();
  await expect(heading).toHaveText('New session');
  await expect(titles).toHaveCount(0);
});

test('Storage shows the code index, and clears it', long, async ({ open }) => {
  const { page, env } = await open({ files: { 'cart.js': 'export const totalPrice = () => 0;' } });
  await ask(page, 'code.build', {});
  await button(page.getByRole('navigation', { name: 'Sessions' }), 'Settings').click();
  await page.getByRole('tab', { name: 'Storage' }).click();
  const panel = page.getByRole('tabpanel', { name: 'Storage' });
  await expect(panel).toContainText(/Code index Clear\d+ .B/);
  await button(panel, 'Clear the code index').click();
  await expect(panel).toContainText('Code indexNone');
  expect(fs.existsSync(path.join(env.SIGHTLINE_HOME, 'code-index'))).toBe(false);
});
