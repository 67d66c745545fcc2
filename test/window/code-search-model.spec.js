import { listen } from '../models/local/servers.js';
import { appEnvironment, ask, menu } from '../support/app.js';
import { startEmbeddingsServer } from '../support/embeddings-server.js';
import { scratchRepository } from '../support/scratch.js';
import { agree, button, expect, long, test, textbox } from '../support/window.js';

test(
  'the model for code search is offered with its sizes, and an endpoint is set up',
  long,
  async ({ launch, server }) => {
    const asked = [];
    const hub = await listen((request, response) =>
      asked.push(request.url) === 1 ? response.writeHead(503).end() : response.write(Buffer.alloc(100_000)),
    );
    const endpoint = await startEmbeddingsServer({ key: 'embeddings-dummy-key' });
    const model = server.model('chat');
    const env = appEnvironment({ ...model.env, HF_ENDPOINT: hub.url, npm_config_registry: hub.url });
    const { app, page } = await launch([scratchRepository({ 'a.txt': 'a' }), ...model.args], env);
    await expect(textbox(page, 'Message')).toBeVisible();
    await menu(app, page, 'settings');
    await page.getByRole('tab', { name: 'Code search' }).click();
    const section = page.getByRole('tabpanel', { name: 'Code search' });
    await expect(section).toContainText(/MB\) from Hugging Face and ONNX Runtime \([\d.]+ MB\)/);
    expect(asked).toEqual([]);

    const download = section.getByRole('button', { name: /^Download [\d.]+ MB/ });
    await download.click();
    await expect(section.getByRole('alert')).toContainText('it answered 503');
    await download.click();
    await expect(section).toContainText('100 KB of');
    await button(section, 'Stop').click();
    await expect(section.getByRole('button', { name: /^Resume/ })).toBeVisible();
    await button(section, 'Remove…').click();
    await agree(page, 'Remove', '100 KB is deleted');
    await expect(download).toBeVisible();

    await section.getByRole('radio', { name: 'Endpoint' }).click();
    await ask(page, 'code.build', {});
    await expect(button(section, 'Rebuild')).toBeVisible();
    await expect(section).not.toContainText('needs the endpoint’s address');
    await textbox(section, 'Address').fill(endpoint.baseUrl);
    await textbox(section, 'Embedding model').fill('toy');
    const { host } = new URL(endpoint.baseUrl);
    await expect(section).toContainText(`is sent to ${host}`);
    expect(endpoint.requests).toEqual([]);
    await button(section, 'Test and use').click();
    await expect(section).toContainText('refused the key');
    const key = section.getByLabel('Key', { exact: true });
    await key.fill(endpoint.key);
    await key.press('Enter');
    await expect(section).toContainText(`toy is in use, at ${host}.`);
    await expect(key).toHaveValue('');

    await section.getByRole('radio', { name: 'Off' }).click();
    await expect(key).toBeHidden();
    await section.getByRole('radio', { name: 'Endpoint' }).click();
    await expect(textbox(section, 'Address')).toHaveValue(endpoint.baseUrl);
    expect(await ask(page, 'embeddings.status', {})).toMatchObject({ result: { use: 'off' } });
    await button(section, 'Test and use').click();
    await expect(section).toContainText(`toy is in use, at ${host}.`);
    hub.close();
    endpoint.close();
  },
);
