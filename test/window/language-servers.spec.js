import fs from 'node:fs';
import path from 'node:path';
import { violationsIn } from '../support/accessibility.js';
import { send } from '../support/app.js';
import { toyServer } from '../support/language-server.js';
import { button, expect, long, region, test } from '../support/window.js';

const edit = (path, old_string, new_string) => ({
  calls: [{ name: 'edit', args: { intent: 'Renaming it', path, old_string, new_string } }],
});

test(
  'a server is trusted and switched in Settings, and its errors lead from the receipt to a fix',
  long,
  async ({ open, server }) => {
    const done = { text: 'Done.' };
    // A result that comes after an answer earns another step, so the script answers by what it was last told.
    const edits = [edit('a.toy', 'one', 'uno')];
    server.add(...Array.from({ length: 6 }, () => () => edits.shift() ?? done));
    const { page, env } = await open({
      files: { 'a.toy': 'def one\n', 'b.toy': 'use old\nuse one\n' },
      mode: 'auto',
    });
    const settings = JSON.stringify({ languageServers: { toy: toyServer() } });
    fs.writeFileSync(path.join(env.SIGHTLINE_HOME, 'settings.json'), settings);
    const section = page.getByRole('tabpanel', { name: 'Language servers' });
    const openSection = async () => {
      await button(page, 'Settings').click();
      await page.getByRole('tab', { name: 'Language servers' }).click();
    };
    const toy = region(section, 'toy');
    await openSection();
    await expect(toy).toContainText('Waits for trust');
    await button(section, 'Trust this project').click();
    await expect(toy).toContainText('Starts when needed');
    await toy.getByRole('switch').click();
    await expect(toy).toContainText('Off');
    await toy.getByRole('switch').click();
    await expect(toy).toContainText('Starts when needed');
    expect(await violationsIn(page)).toEqual([]);
    await page.keyboard.press('Escape');

    await send(page, 'Rename it.');
    const receipts = page.getByRole('region', { name: /^Receipt/ });
    await expect(receipts).toContainText('b.toy:2 one is not defined. (T1)', { timeout: 60_000 });
    const row = page.locator('.call-facts').first();
    await expect(row).toContainText('1 new error');
    edits.push(edit('b.toy', 'one', 'uno'));
    await button(receipts, 'Ask to fix').click();
    await expect(receipts.nth(1)).toContainText('No new errors in b.toy', { timeout: 60_000 });
    await expect(row).toContainText('1 error, since fixed');

    await openSection();
    await expect(toy).toContainText('Running');
    await button(section, 'Restart the servers').click();
    await expect(toy).toContainText('Starts when needed');
  },
);
