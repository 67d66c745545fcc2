import fs from 'node:fs';
import path from 'node:path';
import { modelList, startHub, startJsonServer } from '../models/local/servers.js';
import { writeTinyModel } from '../models/local/tiny-model.js';
import { appEnvironment, comeBack, send } from '../support/app.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { button, expect, long, region, test, textbox } from '../support/window.js';

const savedIn = (env) => (name) => JSON.parse(fs.readFileSync(path.join(env.SIGHTLINE_HOME, name), 'utf8'));

/** The welcome screen of someone with an OpenAI key in their environment and Ollama running. */
async function withOllama(launch, server, variables) {
  const ollama = await startJsonServer({
    '/v1/models': modelList('qwen3:8b'),
    '/api/ps': { models: [{ name: 'qwen3:8b', context_length: 4096 }] },
  });
  const env = appEnvironment({ OPENAI_API_KEY: 'sk-dummy', ...variables });
  const providers = {
    ollama: { baseUrl: `${ollama.url}/v1` },
    anthropic: { baseUrl: server.model('messages').baseUrl },
    openai: { baseUrl: `${ollama.url}/v1` },
  };
  writeFiles(env.SIGHTLINE_HOME, { 'settings.json': JSON.stringify({ providers, local: { threads: 1 } }) });
  const { app, page } = await launch([], env);
  return { app, page, env, ollama, firstRun: region(page, 'Connect a model') };
}

test('a newcomer opens a folder, gives a key, and loses no text', async ({ launchWindow, server }) => {
  server.add({ fault: { status: 401, message: 'This key was revoked.' } }, { text: 'Hello from the model.' });
  const root = scratchFolder({ 'a.txt': 'a\n' }, 'my project');
  const { app, page, env } = await launchWindow([path.join(root, 'missing')]);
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
  await settings.getByLabel('API key').fill(server.key);
  await button(settings, 'Save and test').click();
  await expect(settings).toContainText('This computer has no keyring');
  await button(settings, 'Test connection').click();
  await settings.getByRole('option', { name: /claude-sonnet-5-5/ }).click();
  await button(settings, 'Done').click();
  await expect(textbox(page, 'Message')).toHaveValue('My first words');
  await textbox(page, 'Message').press('Enter');

  const transcript = region(page, 'Transcript');
  await expect(button(transcript, 'Open Settings')).toBeVisible();
  await button(transcript, 'Try again').click();
  await expect(transcript).toContainText('Hello from the model.');
  expect(await page.content()).not.toContain(server.key);
  expect(savedIn(env)('settings.json')).toMatchObject({ model: 'anthropic/claude-sonnet-5-5' });
});

test('Settings saves right keys and values, and points out wrong ones and those left unsaved', async ({
  launchWindow,
  server,
}) => {
  const { page, env } = await launchWindow([scratchFolder()]);
  const saved = savedIn(env);
  await button(page, 'Settings').click();
  const settings = page.getByRole('dialog');
  await settings.getByRole('tab', { name: 'Anthropic' }).click();
  await textbox(settings, 'Base URL').fill(server.model('messages').baseUrl);
  await settings.getByLabel('API key').fill('sk-wrong-dummy');
  await button(settings, 'Save and test').click();
  await expect(settings.getByRole('alert')).toContainText(/key/i);
  expect(server.refusals.splice(0)).toMatchObject([{ status: 401 }]);
  expect(saved('settings.json').providers.anthropic).toBeUndefined();

  await settings.getByLabel('API key').fill(server.key);
  await page.keyboard.press('Escape');
  await expect(region(page, 'Problem')).toContainText('Not saved: the base URL for Anthropic and the key');
  await button(page, 'Go back to it').click();
  await button(settings, 'Save and test').click();
  await expect(settings).toContainText('This computer has no keyring');
  await settings.getByLabel('API key').fill('sk-wrong-dummy');
  await page.keyboard.press('Enter');
  await expect(button(settings, 'Save anyway')).toBeVisible();
  expect(server.refusals.splice(0)).toMatchObject([{ status: 401 }]);
  expect(saved('keys.json')).toEqual({ anthropic: server.key });
  await settings.getByLabel('API key').clear();
  await button(settings, 'Test connection').click();
  await expect(settings.getByRole('option', { name: /claude-sonnet-5-5/ })).toBeVisible();

  await settings.getByRole('tab', { name: 'General' }).click();
  await settings.getByRole('radio', { name: 'Dark' }).click();
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(23, 24, 27)');
  await settings.getByRole('tab', { name: 'Agent' }).click();
  await textbox(settings, 'Step budget').fill('many');
  await page.keyboard.press('Enter');
  await expect(settings.getByRole('alert')).toHaveText('This must be a number.');
  await page.keyboard.press('Escape');
  await button(page, 'Go back to it').click();
  await expect(textbox(settings, 'Step budget')).toHaveValue('many');
  await textbox(settings, 'Step budget').fill('40');
  await page.keyboard.press('Escape');
  await expect.poll(() => saved('settings.json')).toMatchObject({ theme: 'dark', budget: { steps: 40 } });
});

test(
  'malformed settings and a failed export are reported while they matter, and the message stays in the box',
  long,
  async ({ launch, server }) => {
    const model = server.model('chat');
    const env = appEnvironment(model.env);
    writeFiles(env.SIGHTLINE_HOME, { 'settings.json': '{ "mode": ' });
    const { app, page } = await launch([scratchFolder(), ...model.args], env);
    await expect(page.getByRole('alert')).toContainText('settings.json');
    await send(page, 'Do not lose this.');
    await expect(button(page, 'Dismiss')).toBeVisible();
    await expect(textbox(page, 'Message')).toHaveValue('Do not lose this.');
    await expect(page.locator('.session-item')).toHaveCount(0);
    for (const name of ['Copy the error', 'Dismiss'])
      await button(region(page, 'Problem'), name).click({ trial: true });

    writeFiles(env.SIGHTLINE_HOME, { 'settings.json': '{}' });
    await comeBack(page);
    await expect(page.getByRole('alert')).toHaveCount(0);
    server.add({ text: 'Mended.' });
    await textbox(page, 'Message').press('Enter');
    await expect(region(page, 'Transcript')).toContainText('Mended.');

    await app.evaluate(
      ({ dialog }, file) => {
        const answers = [file, undefined, file];
        dialog.showSaveDialog = async () => ({ filePath: answers.shift() });
      },
      path.join(scratchFolder(), 'gone', 'out.md'),
    );
    const exportIt = async () => {
      await page.getByRole('button', { name: 'Export' }).click();
      await page.getByRole('menuitem', { name: 'Markdown' }).last().click();
    };
    await exportIt();
    await expect(region(page, 'Problem')).toContainText('its folder does not exist');
    await exportIt();
    await expect(region(page, 'Problem')).toBeHidden();
    await exportIt();
    await expect(region(page, 'Problem')).toBeVisible();
    await page.getByRole('button', { name: 'New session' }).click();
    await expect(region(page, 'Problem')).toBeHidden();
  },
);

test(
  'a newcomer sees what is there, and a key that is refused can be tried at another address',
  long,
  async ({ launch, server }) => {
    const { page, env, ollama, firstRun } = await withOllama(launch, server);
    await expect(button(firstRun, 'Use OpenAI')).toBeVisible();
    await expect(firstRun.getByRole('combobox', { name: 'Ollama model' })).toContainText('qwen3:8b · 4.1k window');
    await expect(firstRun).toContainText('OLLAMA_CONTEXT_LENGTH');

    await firstRun.getByRole('button', { name: 'Paste an API key' }).click();
    await firstRun.getByLabel('Key to connect with').fill('sk-wrong-dummy');
    await page.keyboard.press('Enter');
    await expect(firstRun.getByRole('alert')).toContainText('refused the API key');
    expect(server.refusals.splice(0)).toMatchObject([{ status: 401 }]);
    expect(fs.existsSync(path.join(env.SIGHTLINE_HOME, 'keys.json'))).toBe(false);
    await firstRun.getByRole('combobox', { name: 'Provider' }).selectOption('openai');
    await button(firstRun, 'Use another address…').click();
    const key = page.getByRole('tabpanel', { name: 'OpenAI' }).getByLabel('API key');
    await expect(key).toHaveValue('sk-wrong-dummy');
    ollama.close();
  },
);

test('a newcomer with no account downloads a model and gets its answer', long, async ({ launch, server }) => {
  const root = scratchFolder({ 'page.gguf': '<html>' });
  const hub = await startHub(
    fs.readFileSync(writeTinyModel(path.join(root, 'tiny.gguf'), { words: ['Hello', ' from here.'] })),
    ['hang'],
  );
  const { app, page, ollama, firstRun } = await withOllama(launch, server, { HF_ENDPOINT: hub.url });
  const pick = (file) =>
    app.evaluate(({ dialog }, file) => {
      dialog.showOpenDialog = async () => ({ filePaths: [file] });
    }, file);
  await firstRun.getByRole('button', { name: 'Connect to a server' }).click();
  await textbox(firstRun, 'Base URL').fill(`${ollama.url}/v1`);
  await page.keyboard.press('Enter');
  await expect(firstRun).toContainText('Connected. 1 model');

  await firstRun.getByRole('button', { name: 'Run a model on this computer' }).click();
  await expect(firstRun).toContainText('Small models are weak');
  await pick(path.join(root, 'page.gguf'));
  await button(firstRun, 'Choose a GGUF file…').click();
  await expect(firstRun.getByRole('alert')).toContainText('page.gguf is not a GGUF model');
  const offer = firstRun.getByRole('listitem', { name: 'Qwen3.5 4B' });
  await button(offer, 'Download 2.7 GB').click();
  await expect(offer.getByRole('progressbar')).toHaveAttribute('value', String(hub.content.length >> 1));
  await button(offer, 'Pause').click();
  await button(offer, 'Resume').click();
  await button(offer, 'Use').click();
  await expect(page.getByRole('main')).toContainText('local/qwen3.5-4b');

  await pick(root);
  await button(page, 'Open Folder').click();
  await send(page, 'Are you there?');
  await expect(region(page, 'Transcript')).toContainText('Hello from here.', { timeout: 45_000 });
  await button(page, 'Model: local/qwen3.5-4b').click();
  for (const name of ['Ollama', 'OpenAI-compatible server'])
    await expect(page.getByRole('group', { name, exact: true })).toContainText('qwen3:8b');
  // Anthropic's address is asked too, and has no key.
  await expect.poll(() => server.refusals.splice(0)).toMatchObject([{ status: 401 }]);
  for (const each of [hub, ollama]) each.close();
});
