import fs from 'node:fs';
import path from 'node:path';
import { appEnvironment, send } from '../support/app.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { button, expect, region, test, textbox } from '../support/window.js';

test('a newcomer opens a folder, gives a wrong key and then the right one, and loses no text', async ({
  launch,
  server,
}) => {
  server.add({ fault: { status: 401, message: 'This key was revoked.' } }, { text: 'Hello from the model.' });
  const root = scratchFolder({ 'a.txt': 'a\n' }, 'my project');
  const { app, page, env } = await launch([path.join(root, 'missing')]);
  await expect(page.getByRole('alert')).toContainText('missing does not exist');
  await app.evaluate(({ dialog }, root) => {
    dialog.showOpenDialog = async () => ({ filePaths: [root] });
  }, root);
  await button(page, 'Open Folder').click();

  await send(page, 'My first words');
  await button(page, 'Open Settings').click();
  const settings = page.getByRole('dialog');
  await settings.getByRole('tab', { name: 'Anthropic' }).click();
  await textbox(settings, 'Base URL').fill(server.model('messages').baseUrl);
  await settings.getByLabel('API key').fill('sk-wrong-dummy');
  await button(settings, 'Save and test').click();
  await expect(settings.getByRole('alert')).toContainText(/key/i);
  expect(server.refusals.splice(0)).toMatchObject([{ status: 401 }]);

  await settings.getByLabel('API key').fill(server.key);
  await button(settings, 'Save and test').click();
  await expect(settings).toContainText('This computer has no keyring');
  await settings.getByRole('option', { name: /claude-sonnet-5-5/ }).click();
  await button(settings, 'Done').click();
  await expect(textbox(page, 'Message')).toHaveValue('My first words');
  await textbox(page, 'Message').press('Enter');

  const transcript = region(page, 'Transcript');
  await expect(button(transcript, 'Open Settings')).toBeVisible();
  await button(transcript, 'Try again').click();
  await expect(transcript).toContainText('Hello from the model.');
  expect(await page.content()).not.toContain(server.key);

  await button(page, 'Settings').click();
  await settings.getByRole('tab', { name: 'General' }).click();
  await settings.getByRole('radio', { name: 'Dark' }).click();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(23, 24, 27)');
  await settings.getByRole('tab', { name: 'Agent' }).click();
  await textbox(settings, 'Step budget').fill('many');
  await page.keyboard.press('Enter');
  await expect(settings.getByRole('alert')).toContainText('steps');
  await textbox(settings, 'Step budget').fill('40');
  await page.keyboard.press('Escape');
  await expect
    .poll(() => JSON.parse(fs.readFileSync(path.join(env.SIGHTLINE_HOME, 'settings.json'), 'utf8')))
    .toMatchObject({ model: 'anthropic/claude-sonnet-5-5', theme: 'dark', budget: { steps: 40 } });
});

test('malformed settings are named, and the message stays in the box', async ({ launch, server }) => {
  const model = server.model('chat');
  const env = appEnvironment(model.env);
  writeFiles(env.SIGHTLINE_HOME, { 'settings.json': '{ "mode": ' });
  const { page } = await launch([scratchFolder(), ...model.args], env);
  await expect(page.getByRole('alert')).toContainText('settings.json');
  await send(page, 'Do not lose this.');
  await expect(button(page, 'Dismiss')).toBeVisible();
  await expect(textbox(page, 'Message')).toHaveValue('Do not lose this.');

  writeFiles(env.SIGHTLINE_HOME, { 'settings.json': '{}' });
  server.add({ text: 'Mended.' });
  await textbox(page, 'Message').press('Enter');
  await expect(region(page, 'Transcript')).toContainText('Mended.');
  await expect(page.getByRole('alert')).toHaveCount(0);
});
