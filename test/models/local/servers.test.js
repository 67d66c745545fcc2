import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../../src/engine/engine.ts';
import { startSession } from '../../support/engine.js';
import { scratchFolder } from '../../support/scratch.js';
import { modelList, startJsonServer } from './servers.js';

async function serve(routes, upstream) {
  const server = await startJsonServer(routes, upstream);
  onTestFinished(server.close);
  return { baseUrl: `${server.url}/v1` };
}

async function discover(providers) {
  const engine = new Engine(scratchFolder({ 'settings.json': JSON.stringify({ providers }) }));
  onTestFinished(() => engine.close());
  const found = await engine.connect({ attended: false }).call('providers.discover', {});
  const windows = (models) => models.map(({ name, known, contextWindow }) => [name, known && contextWindow]);
  return Object.fromEntries(found.map(({ provider, models }) => [provider, windows(models)]));
}

test('each kind of server is found with the windows that it tells, and no model is loaded for it', async () => {
  const loads = [];
  const found = await discover({
    ollama: await serve({
      '/v1/models': modelList('qwen3:8b', 'gemma4:latest', 'nomic-embed-text'),
      '/api/ps': { models: [{ name: 'qwen3:8b', context_length: 4096 }] },
      '/api/generate': () => loads.push(1),
    }),
    lmstudio: await serve({
      '/v1/models': modelList('google/gemma'),
      '/api/v0/models': { data: [{ id: 'google/gemma', max_context_length: 262_144, loaded_context_length: 122_880 }] },
    }),
    llamacpp: await serve({
      '/v1/models': modelList('m.gguf'),
      '/props': { default_generation_settings: { n_ctx: 8192 } },
    }),
    vllm: await serve({ '/v1/models': { data: [{ id: 'big', max_model_len: 65_536 }] } }),
  });
  expect(found).toEqual({
    ollama: [
      ['ollama/qwen3:8b', 4096],
      ['ollama/gemma4:latest', false],
    ],
    lmstudio: [['lmstudio/google/gemma', 122_880]],
    llamacpp: [['llamacpp/m.gguf', 8192]],
    vllm: [['vllm/big', 65_536]],
  });
  expect(loads).toEqual([]);
});

test('another program on a usual port is not taken for a model server', async () => {
  const found = await discover({
    ollama: await serve({ '/v1/models': { object: 'list', data: null } }),
    lmstudio: await serve({}),
    llamacpp: await serve({ '/v1/models': { hello: 'world' } }),
    vllm: await serve({ '/v1/models': { data: [1, null] } }),
  });
  expect(found).toEqual({});
});

async function sessionOn(name, routes, contextWindow) {
  const session = await startSession([{ text: 'One.' }, { text: 'Two.' }], { server: { key: null } });
  await session.configure({ model: { name, contextWindow, ...(await serve(routes, session.server.url)) } });
  return session;
}

test('Ollama is made to load the model first, its window is used, and a small one is warned of once', async () => {
  const models = [];
  const load = () => ({ done: models.push({ name: 'qwen3:32b', context_length: 4096 }) });
  const session = await sessionOn('ollama/qwen3:32b', { '/api/ps': { models }, '/api/generate': load }, 32_768);
  await session.turn('Hi');
  expect(await session.turn('Again')).toMatchObject({ outcome: 'completed' });
  expect(session.of('epoch.started')[0].contextWindow).toBe(4096);
  expect(session.of('notice').filter(({ text }) => /4,096 tokens.*OLLAMA_CONTEXT_LENGTH/.test(text))).toHaveLength(1);
  expect(models).toHaveLength(1);
});

test('a llama.cpp template with no place for tools gets them as text, in the window that the server has', async () => {
  const props = { default_generation_settings: { n_ctx: 65_536 }, chat_template_caps: { supports_tools: false } };
  const session = await sessionOn('llamacpp/qwen3-8b', { '/props': props });
  expect(await session.turn('Hi')).toMatchObject({ outcome: 'completed' });
  expect(session.of('epoch.started').at(-1)).toMatchObject({ encoding: 'text', contextWindow: 65_536 });
  expect(session.server.steps).toHaveLength(1);
});
