import fs from 'node:fs';
import path from 'node:path';
import { comeBack } from '../support/app.js';
import { git, writeFiles } from '../support/scratch.js';
import { button, expect, long, region, test, textbox, turn } from '../support/window.js';

test(
  "the user's files are marked, a late save is left out, and the message survives a failing hook",
  long,
  async ({ openWindow, server }) => {
    const { page, root } = await openWindow({ files: { 'notes.txt': 'Old\n', 'todo.txt': 'Old\n' }, mode: 'full' });
    const args = { intent: 'Adding the limit.', path: 'src/limits.js', content: 'export const limit = 5;\n' };
    await turn(page, server, 'Add a limit.', { calls: [{ name: 'write', args }] });
    writeFiles(root, { 'notes.txt': 'Mine\n', 'todo.txt': 'Mine\n' });
    const hook = path.join(root, '.git/hooks/pre-commit');
    fs.writeFileSync(hook, '#!/bin/sh\necho "src/limits.js: missing a comment"; exit 1\n', { mode: 0o755 });
    const panel = page.getByRole('tabpanel');
    const form = region(panel, 'Commit');
    await page.getByRole('tab', { name: /^Changes/ }).click();
    await panel.getByRole('button', { name: /^Changes of/ }).click();
    await page.getByRole('menuitemradio', { name: 'Uncommitted' }).click();
    await button(panel, 'Commit to main…').click();
    await expect(region(form, 'Yours').getByRole('checkbox', { checked: true })).toHaveCount(2);
    await expect(textbox(form, 'Name of the new branch')).toHaveValue('scripted-session');

    writeFiles(root, { 'todo.txt': 'Half a thought\n' });
    await comeBack(page);
    await expect(form.getByRole('checkbox', { name: 'todo.txt' })).not.toBeChecked();
    await textbox(form, 'Commit message').fill('Add a limit');
    await button(form, 'Commit 2 files to add-limit').click();
    await expect(form.getByRole('alert')).toContainText('missing a comment');
    expect(git(root, 'branch')).toBe('* main\n');

    fs.rmSync(hook);
    await textbox(form, 'Commit message').press('ControlOrMeta+Enter');
    await expect(panel).toContainText(/Committed 2 files to add-limit as [0-9a-f]{7}/);
    await expect(button(panel, 'Commit to add-limit…')).toHaveClass(/primary/);
    expect(git(root, 'log', '-1', '--format=%s') + git(root, 'status', '-s')).toBe('Add a limit\n M todo.txt\n');
  },
);

test('a commit leaves the scope as it is, and is news until the next message', long, async ({ openWindow, server }) => {
  const { page, root } = await openWindow({ mode: 'full' });
  git(root, 'switch', '-qc', 'feature/retry-failed-webhooks-with-a-backoff');
  const args = { intent: 'Adding the limit.', path: 'limits.js', content: 'export const limit = 5;\n' };
  await turn(page, server, 'Add a limit.', { calls: [{ name: 'write', args }] });
  const panel = page.getByRole('tabpanel');
  const commit = panel.getByRole('button', { name: /^Commit to feature/ });
  await page.getByRole('tab', { name: /^Changes/ }).click();
  await expect(commit).toHaveClass(/primary/);
  expect((await button(panel, 'Push').boundingBox()).y).toBe((await commit.boundingBox()).y);
  await commit.click();
  await panel.getByRole('button', { name: /^Commit 1 file/ }).click();
  await expect(panel).toContainText('Committed 1 file');
  await expect(panel).toContainText('changes are committed');
  await expect(commit).not.toHaveClass(/primary/);

  await turn(page, server, 'Thanks.');
  await expect(panel).not.toContainText('Committed 1 file');
  await button(panel, 'Review the branch').click();
  await expect(region(panel, 'Changed files')).toContainText('limits.js');
});
