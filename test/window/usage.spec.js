import fs from 'node:fs';
import path from 'node:path';
import { ask, menu, press, send } from '../support/app.js';
import { button, expect, long, test, textbox, turn } from '../support/window.js';

test('the keys and the remembered choice of Context and Insights lead to Usage', long, async ({ openWindow }) => {
  const { app, page } = await openWindow();
  const tab = (name) => page.getByRole('tab', { name, selected: true });
  for (const [key, value] of [
    ['3', 'context'],
    ['4', 'insights'],
  ]) {
    await page.getByRole('tab', { name: 'Summary' }).click();
    await press(app, page, key, 'alt');
    await expect(tab('Usage')).toBeFocused();
    await page.getByRole('tab', { name: 'Summary' }).click();
    await ask(page, 'view.save', { key: 'sidePanelTab', value });
    await page.reload();
    await expect(tab('Usage')).toBeVisible();
  }
});

test('Usage counts a model’s warnings by kind', long, async ({ openWindow, server }) => {
  const { page } = await openWindow({ mode: 'auto' });
  await page.getByRole('tab', { name: 'Usage' }).click();
  server.add(
    { calls: [{ name: 'write', args: { path: 'sum.js', content: 'export {};\n' } }] },
    { text: 'All tests pass.' },
  );
  await send(page, 'Add it.');
  const model = page.getByRole('region', { name: /^compatible\/scripted-model on / });
  await expect(model).toContainText(/Warnings\s*1\s*Claimed too much\s*1/);
});

test('the dialect is chosen in the model’s menu', long, async ({ openWindow, server }) => {
  const { page } = await openWindow();
  const model = page.getByRole('button', { name: /^Model: / });
  await model.click();
  await page.getByRole('combobox', { name: 'Dialect' }).selectOption('small');
  await page.keyboard.press('Escape');
  await expect(model).toContainText('small dialect');
  const request = await turn(page, server, 'Hello.');
  expect(request.body.tools.map((tool) => tool.function.name)).not.toContain('grep');
  await expect(page.getByRole('contentinfo')).not.toContainText(/Dialect|Narrated/);
  await page
    .getByRole('contentinfo')
    .getByRole('button', { name: /^Context \d+%$/ })
    .click();
  await expect(page.getByRole('region', { name: 'Context window' })).toBeVisible();
});

test('Settings says what a warning does, and who watches', long, async ({ openWindow }) => {
  const { app, page, env } = await openWindow();
  await expect(textbox(page, 'Message')).toBeVisible();
  await menu(app, page, 'settings');
  await page.getByRole('tab', { name: 'Agent' }).click();
  await expect(page.getByRole('radio', { name: 'Only show' })).toBeChecked();
  await page.getByRole('radio', { name: 'Pause' }).click();
  await textbox(page, 'Watching model').fill('compatible/watcher');
  await button(page, 'Close Settings').click();
  await expect
    .poll(() => JSON.parse(fs.readFileSync(path.join(env.SIGHTLINE_HOME, 'settings.json'), 'utf8')))
    .toMatchObject({ warnings: 'pause', watchModel: 'compatible/watcher' });
});
