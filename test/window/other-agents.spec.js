import fs from 'node:fs';
import path from 'node:path';
import { recorded, skippingClaudeLog } from '../features/import-export/logs.js';
import { ask, menu } from '../support/app.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { button, expect, long, region, test, textbox, turn } from '../support/window.js';

const offer = (page) => button(page, 'See what your other agents did in this project');

test('with no folder and no model, other agents’ logs are audited, and one is imported', long, async ({ launch }) => {
  const { app, page, env } = await launch();
  const root = scratchFolder({}, 'shop');
  writeFiles(env.HOME, {
    '.codex/sessions/2026/log.jsonl': recorded('codex', root),
    '.claude/projects/shop/one.jsonl': skippingClaudeLog(root),
    '.claude/projects/other/one.jsonl': skippingClaudeLog('/projects/other', 'Elsewhere.'),
  });
  const older = path.join(env.HOME, '.codex/sessions/2026/log.jsonl');
  fs.utimesSync(older, 1e9, 1e9);
  await app.evaluate(({ dialog }, root) => {
    dialog.showOpenDialog = async () => ({ filePaths: [root] });
  }, root);
  await offer(page).click();

  const rows = page.getByRole('list', { name: 'Other agents’ sessions' }).locator('> li');
  await expect(page.getByText('2 sessions · 1 with warnings', { exact: true })).toBeVisible();
  await expect(rows).toHaveText([/^Make the cart test pass.*2 warnings · 1 file/, /^Fix the cart total.*Codex/]);
  await expect(page.getByRole('dialog')).toHaveCount(0);

  fs.writeFileSync(older, 'No longer a log.');
  await rows.last().getByRole('button').click();
  await expect(rows.last().getByRole('alert')).toContainText('It is not a session log');

  await rows.first().getByRole('button').click();
  const first = region(page, 'Turn 1');
  await expect(first.getByRole('heading')).toContainText('Make the cart test pass.');
  await expect(first.getByRole('article', { name: 'Warning' })).toHaveText([/adds the tax/, /pass/]);
  await expect(first.getByRole('region', { name: /^Receipt/ })).toContainText('1 failed, 2 passed');
  await expect(first.locator('button', { hasText: /Tell the agent|Rewind|Run again|Review|fine/ })).toHaveCount(0);
  expect((await ask(page, 'sessions.list', { limit: 9 })).result).toEqual([]);

  await button(page, 'Import and open').click();
  await expect(region(page, 'Transcript')).toContainText('Tidying a test.');
  await button(page, 'Review').click();
  await expect(page.getByRole('complementary')).toContainText('imported turns cannot be reviewed');
  await button(page, 'Rewind to before this').first().click();
  await expect(page.getByRole('dialog')).toContainText('imported turns cannot be reviewed or undone');
});

test(
  'with no logs the page says so, and every way out of it leads to a session',
  long,
  async ({ openWindow, server }) => {
    const { app, page } = await openWindow();
    const nothing = page.getByText('No logs of this project');
    await offer(page).click();
    await expect(nothing).toBeVisible();
    await button(page, 'New session').click();
    await expect(textbox(page, 'Message')).toBeFocused();

    await turn(page, server, 'Hello.');
    await menu(app, page, 'other-agents');
    await expect(nothing).toBeVisible();
    await button(page, 'Back').click();
    await expect(region(page, 'Transcript')).toContainText('Finished Hello.');
  },
);
