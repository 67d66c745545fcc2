import fs from 'node:fs';
import path from 'node:path';
import { quote } from 'shell-quote';
import { referenceScript } from '../mcp/entries.js';
import { startGuardedServer } from '../mcp/guarded-server.js';
import { startNewServer } from '../mcp/new-server.js';
import { send } from '../support/app.js';
import { agree, button, expect, long, region, test, textbox } from '../support/window.js';

async function openServers(page) {
  const screen = region(page, 'MCP servers');
  const row = (name) => screen.getByRole('listitem', { name, exact: true });
  const add = async (name, target) => {
    await textbox(screen, 'Name').fill(name);
    await textbox(screen, 'Command or URL').fill(target);
    await button(screen, 'Add').click();
  };
  await button(page, 'Settings').click();
  await page.getByRole('tab', { name: /MCP|Extensions/ }).click();
  return { screen, row, add };
}

test('a server is added under a valid name, and its call is narrated and approved', async ({ openWindow, server }) => {
  const { page, root } = await openWindow();
  const { screen, row, add } = await openServers(page);
  await expect(screen).toContainText('No servers yet');
  await button(screen, 'Add server').click();
  await add('my files', 'node');
  await expect(screen.getByRole('alert')).toContainText('letters, digits');
  await page.keyboard.press('Escape');
  await openServers(page);
  await expect(textbox(screen, 'Name')).toHaveValue('my files');
  await add('files', quote([process.execPath, referenceScript('filesystem'), root]));
  await expect(row('files')).toContainText(/Connected · \d+ tools · [\d.]+k tokens/, { timeout: 30_000 });
  await button(page, 'Close Settings').click();

  const file = path.join(root, 'note.txt');
  const args = { intent: 'Saving the note through the file server.', path: file, content: 'hello' };
  server.add({ calls: [{ name: 'mcp__files__write_file', args }] }, { text: 'The note is saved.' });
  await send(page, 'Save a note.');
  await expect(region(page, 'Approval')).toContainText('mcp__files__write_file');
  await expect(region(page, 'Transcript')).toContainText(args.intent);
  expect(fs.existsSync(file)).toBe(false);
  await button(region(page, 'Approval'), 'Allow').click();
  await expect(region(page, 'Transcript')).toContainText('The note is saved.');
  expect(fs.readFileSync(file, 'utf8')).toBe('hello');
});

test('a server is signed in to and removed', long, async ({ openWindow }) => {
  const guarded = await startGuardedServer();
  const { app, page } = await openWindow();
  const { screen, row, add } = await openServers(page);
  // Stands in for the browser, which follows the redirect back to the app.
  await app.evaluate(({ shell }) => {
    shell.openExternal = (url) => fetch(url);
  });
  await button(screen, 'Add server').click();
  await add('guarded', guarded.url);
  await button(row('guarded'), 'Sign in').click();
  await expect(row('guarded')).toContainText('Connected · 1 tool');
  await row('guarded').getByRole('button', { expanded: false }).click();
  await expect(row('guarded')).toContainText('whoami');
  await button(row('guarded'), 'Remove').dblclick();
  await agree(page, 'Remove for good', 'deleted from your settings');
  await expect(row('guarded')).toHaveCount(0);
  guarded.close();
});

test("a server's form and page are put to the user in its name", long, async ({ openWindow, server }) => {
  const inn = await startNewServer();
  const { app, page } = await openWindow();
  await app.evaluate(({ shell }) => {
    globalThis.opened = [];
    shell.openExternal = async (url) => void globalThis.opened.push(url);
  });
  const { screen, row, add } = await openServers(page);
  await button(screen, 'Add server').click();
  await add('inn', inn.url);
  await expect(row('inn')).toContainText('Connected');
  await button(page, 'Close Settings').click();
  const calling = (name, intent) => ({ calls: [{ name: `mcp__inn__${name}`, args: { intent } }] });
  server.add(calling('book', 'Booking a table.'), calling('pay', 'Paying the deposit.'), { text: 'It is booked.' });
  await send(page, 'Book a table.');
  const card = region(page, 'Approval');
  const lastResult = () => JSON.parse(server.steps.at(-1).messages.at(-1).text);

  await button(card, 'Allow').click();
  await expect(card).toContainText('The MCP server inn asks you');
  await button(card, 'Send').click();
  await expect(card.getByRole('alert')).toHaveText('Email needs an email address.');
  await textbox(card, 'Email').fill('guest@example.com');
  await card.getByRole('combobox').selectOption('Terrace');
  await card.getByRole('checkbox', { name: 'cake' }).check();
  await button(card, 'Send').click();
  await button(card, 'Allow').click();
  expect(lastResult().content).toEqual({ email: 'guest@example.com', seats: 2, room: 'out', extras: ['cake'] });

  await expect(card).toContainText('https://pay.example/o?id=7');
  expect(await app.evaluate(() => globalThis.opened)).toEqual([]);
  await button(card, 'Open the page').click();
  await expect.poll(() => app.evaluate(() => globalThis.opened)).toEqual(['https://pay.example/o?id=7']);
  await button(card, 'Done').click();
  await expect(region(page, 'Transcript')).toContainText('It is booked.');
  await expect(region(page, 'Transcript')).toContainText('You agreed to visit pay.example for inn');
  expect(lastResult().action).toBe('accept');
  await inn.close();
});
