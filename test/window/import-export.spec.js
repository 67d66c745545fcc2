import fs from 'node:fs';
import path from 'node:path';
import { recorded } from '../features/import-export/logs.js';
import { menu } from '../support/app.js';
import { writeFiles } from '../support/scratch.js';
import { button, expect, long, region, test, textbox } from '../support/window.js';

test(
  'a Codex session is found, imported, continued, exported and imported again',
  long,
  async ({ openWindow, server }) => {
    const { app, page, env, root } = await openWindow();
    writeFiles(env.HOME, {
      '.codex/sessions/2026/log.jsonl': recorded('codex', root),
      '.pi/agent/sessions/shop/log.jsonl': recorded('pi', root),
    });
    await button(page, 'Import sessions').click();
    await button(page, 'Find this project’s sessions').click();
    await page.getByRole('checkbox', { name: / pi / }).uncheck();
    await button(page, 'Import 1 session').click();
    await expect(page.getByText('Imported 3 messages and 5 calls from Codex.')).toBeVisible();
    await button(page, 'Open Fix the cart total.').click();
    await expect(page.getByText('Waiting for the build.').first()).toBeVisible();

    server.add({ text: 'The build passed.' });
    await textbox(page, 'Message').fill('Go on.');
    await textbox(page, 'Message').press('Enter');
    await expect(page.getByText('The build passed.').first()).toBeVisible();

    const file = path.join(env.HOME, 'cart.md');
    await app.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ filePath });
    }, file);
    await button(page, 'Export the session').click();
    await page.getByRole('menuitem', { name: /Markdown/ }).click();
    await expect.poll(() => fs.existsSync(file)).toBe(true);
    expect(fs.readFileSync(file, 'utf8')).toMatch(/I will read the cart first.*The build passed/s);

    const events = path.join(env.HOME, 'cart.jsonl');
    await app.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ filePath });
      dialog.showOpenDialog = async () => ({ filePaths: [filePath] });
    }, events);
    await button(page, 'Export the session').click();
    await page.getByRole('menuitem', { name: /JSON Lines/ }).click();
    await expect.poll(() => fs.existsSync(events)).toBe(true);
    fs.writeFileSync(events, fs.readFileSync(events, 'utf8').replaceAll('Fix the cart total.', 'From a colleague.'));
    await menu(app, page, 'import');
    await button(page, 'Choose files…').click();
    await button(page, 'Open From a colleague.').click();
    await expect(region(page, 'Transcript')).toContainText(/The build passed.*Imported from an export/s);
  },
);
