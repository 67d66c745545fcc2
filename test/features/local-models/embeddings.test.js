import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Engine } from '../../../src/engine/engine.ts';
import { embedderOf } from '../../../src/models/embeddings/choice.ts';
import { downloadEmbeddings } from '../../../src/models/embeddings/download.ts';
import { onnxRuntime } from '../../../src/models/embeddings/onnx-runtime.ts';
import { openEmbedder } from '../../../src/models/embeddings/open.ts';
import { Keys } from '../../../src/models/keys.ts';
import { runtimeFolder } from '../../../src/platform/runtimes/runtime.ts';
import {
  graphFile,
  otherBinding,
  ownBinding,
  pin,
  serveToys,
  tokenizerFile,
  tokensIn,
} from '../../models/embeddings/toy-model.js';
import { companyNetwork } from '../../support/company-network.js';
import { startEmbeddingsServer } from '../../support/embeddings-server.js';
import { until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { scratchFolder, scratchRepository } from '../../support/scratch.js';

function setUp(settings = {}, connection = {}) {
  const home = scratchFolder({ 'settings.json': JSON.stringify(settings) });
  const engine = new Engine(home);
  onTestFinished(() => engine.close());
  const client = engine.connect({ attended: false, ...connection });
  const send = (command, input = {}) => client.call(`embeddings.${command}`, input);
  const spec = () => embedderOf(home, new Keys(home));
  const embed = async (...texts) => (await openEmbedder(await spec())).embed(texts, 'passage');
  const library = path.join(runtimeFolder(home, onnxRuntime), 'node_modules/onnxruntime-node');
  return { home, client, send, spec, embed, library, status: () => send('status') };
}

describe('the default model', () => {
  test('states its sizes, is fetched only once the user agrees, and can be removed', async () => {
    const toys = await serveToys();
    const { client, send, spec, embed, library, status } = setUp();
    const pushes = [];
    client.onPush(({ channel }) => pushes.push(channel));
    const missing = [{ label: 'toy' }, { label: 'ONNX Runtime', bytes: toys.runtimeBytes }];
    expect(await status()).toMatchObject({ state: 'absent', missing, received: 0, bytes: toys.bytes });
    expect([await spec(), toys.asked]).toEqual([undefined, []]);

    expect(await Promise.all([send('download'), send('download')])).toEqual([true, true]);
    expect(toys.asked).toEqual(['tokenizer.json', 'model.onnx', 'runtime']);
    expect(pushes).toContain('embeddings');
    expect(await status()).toMatchObject({ state: 'ready', label: 'toy', missing: [] });
    expect((await embed('red')).map(tokensIn)).toEqual(['[CLS] [SEP] red']);
    const kept = [ownBinding, otherBinding, 'script', '../../archives'];
    expect(kept.filter((name) => fs.existsSync(path.join(library, name)))).toEqual([ownBinding]);

    const { id } = await spec();
    await send('remove');
    expect([await spec(), await status()]).toMatchObject([undefined, { state: 'absent', storedBytes: 0 }]);
    await send('download');
    expect((await spec()).id).toBe(id);
  });

  test('shows its progress, and resumes where it was stopped', async () => {
    const toys = await serveToys();
    const { send, spec, status } = setUp();
    toys.faults.runtime = 'hang';
    const first = send('download');
    const received = toys.bytes - toys.runtimeBytes + 100;
    await until(async () => (await status()).received === received);
    expect((await status()).state).toBe('downloading');
    await send('cancel');
    expect([await first, await spec()]).toEqual([false, undefined]);
    expect(await status()).toMatchObject({ state: 'absent', received, problem: undefined });
    expect(await send('download')).toBe(true);
    expect(toys.asked.slice(2)).toEqual(['runtime', 'runtime bytes=100-']);
  });

  test('a download by another process shows, is waited for, and is not removed under it', async () => {
    const toys = await serveToys();
    const { home, send, status } = setUp();
    toys.faults.runtime = 'hang';
    const other = downloadEmbeddings(home, 'default', { signal: new AbortController().signal, onProgress() {} });
    await until(() => toys.release);
    expect((await status()).state).toBe('downloading');
    await expect(send('cancel')).rejects.toThrow('Another Sightline');
    await expect(send('remove')).rejects.toThrow('Another Sightline');
    const own = send('download');
    toys.release();
    expect(await Promise.all([own, other])).toEqual([true, undefined]);
    expect(toys.asked).toHaveLength(3);
  });

  test('nothing is used that was refused or arrived damaged, and the next attempt succeeds', async () => {
    const toys = await serveToys();
    const { send, spec, status, library } = setUp();
    for (const [faults, said] of [
      [{ 'tokenizer.json': 403 }, /answered 403.*HF_ENDPOINT/],
      [{ 'model.onnx': 'damage' }, /toy does not match its checksum/],
      [{ runtime: 404 }, /answered 404.*registry setting/],
      [{ runtime: 'damage' }, /onnxruntime-node does not match its checksum/],
    ]) {
      toys.faults = faults;
      expect([await send('download'), await spec(), fs.existsSync(library)]).toEqual([false, undefined, false]);
      expect((await status()).problem).toMatch(said);
    }
    expect([await send('download'), (await status()).problem]).toEqual([true, undefined]);
  });

  test('files that are damaged later are noticed, and only they are fetched again', async () => {
    const toys = await serveToys();
    const { send, spec, embed, status, library } = setUp();
    await send('download');
    const { graph } = await spec();
    fs.writeFileSync(graph, graphFile().toUpperCase());
    await expect(embed('red')).rejects.toThrow('was damaged');
    fs.truncateSync(path.join(library, ownBinding), 1);
    expect((await status()).missing).toHaveLength(2);
    await send('download');
    expect([toys.asked.slice(3), (await embed('red')).length]).toEqual([['model.onnx', 'runtime'], 1]);
  });

  test.each([
    ['no build', { systems: { 'other-system': 1 } }, 'unusable', /has no build for .* endpoint/, 0],
    ['no room', { systems: { [`${process.platform}-${process.arch}`]: 1e18 } }, 'absent', /free\. Make room/, 2],
  ])('with %s for the runtime, it says so before fetching that', async (_case, fields, state, said, requests) => {
    const toys = await serveToys();
    pin(onnxRuntime, fields);
    const { send, status } = setUp();
    expect(await send('download')).toBe(false);
    expect(await status()).toMatchObject({ state, problem: expect.stringMatching(said) });
    expect(toys.asked).toHaveLength(requests);
  });
});

test('a folder of the user’s needs only the runtime, outlives a removal, and is not used while meaning is off', async () => {
  const toys = await serveToys();
  const folder = scratchFolder({ 'tokenizer.json': tokenizerFile }, 'mine');
  const { client, send, spec, embed, status } = setUp({ embeddings: { folder } });
  expect(await send('download')).toBe(false);
  expect(await status()).toMatchObject({ state: 'unusable', problem: expect.stringContaining('in ONNX form') });
  fs.writeFileSync(path.join(folder, 'model.onnx'), graphFile());
  expect(await status()).toMatchObject({ state: 'absent', label: 'mine', bytes: toys.runtimeBytes });
  await send('download');
  expect([toys.asked, (await embed('blue')).map(tokensIn)]).toEqual([['runtime'], ['[CLS] [SEP] blue']]);
  await client.call('settings.write', { path: ['embeddings', 'use'], value: 'off' });
  expect([await spec(), (await status()).state]).toEqual([undefined, 'off']);
  await send('remove');
  expect(fs.readdirSync(folder)).toHaveLength(2);
});

describe('an endpoint', () => {
  const key = 'embeddings-dummy-key';
  async function serve(options) {
    const server = await startEmbeddingsServer(options);
    onTestFinished(server.close);
    return server;
  }

  test('is saved only once it has answered, and its key goes to no other server', async () => {
    const [server, other] = [await serve({ key }), await serve()];
    const { home, send, spec, embed, status } = setUp();
    const use = (input) => send('useEndpoint', { baseUrl: server.baseUrl, model: 'toy', ...input });
    await expect(use({ key: 'a-wrong-dummy-key' })).rejects.toThrow(/refused the key \(401 .*Bearer \[key\]/);
    await expect(use({ key, model: 'other' })).rejects.toThrow('The model other does not exist');
    expect(await spec()).toBeUndefined();
    expect(await use({ key })).toEqual({ dimensions: server.dimensions });
    expect(await status()).toMatchObject({ state: 'ready', sentTo: new URL(server.baseUrl).host });
    expect(fs.readFileSync(path.join(home, 'settings.json'), 'utf8')).not.toContain(key);
    expect(await embed('red')).toHaveLength(1);

    await use({ baseUrl: other.baseUrl });
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
    await use();
    await send('removeKey');
    await expect(embed('red')).rejects.toThrow('refused the key');
  });

  test('borrows a provider’s address, key and headers, and nothing from OpenAI’s variables', async () => {
    const server = await serve({ key });
    vi.stubEnv('OPENAI_ORG_ID', 'org-dummy');
    onTestFinished(() => vi.unstubAllEnvs());
    const providers = { gate: { baseUrl: server.baseUrl, wire: 'chat', headers: { 'X-Team': 'blue' } } };
    const { client, send } = setUp({ providers });
    await client.call('provider.saveKey', { provider: 'gate', key });
    await send('useEndpoint', { provider: 'gate', model: 'toy' });
    expect(server.requests[0].headers).toMatchObject({ 'x-team': 'blue' });
    expect(JSON.stringify(server.requests)).not.toContain('org-dummy');
    await expect(send('useEndpoint', { provider: 'anthropic', model: 'toy' })).rejects.toThrow('no embeddings API');
  });

  test('does not run a key command that has failed each time that the index asks', async () => {
    const runs = path.join(scratchFolder(), 'runs');
    const gate = { baseUrl: (await serve()).baseUrl, wire: 'chat', keyCommand: `echo ran >> '${runs}'; exit 1` };
    const { spec } = setUp({ providers: { gate }, embeddings: { provider: 'gate', model: 'toy' } });
    for (let asked = 0; asked < 3; asked++) await expect(spec()).rejects.toThrow(/command/);
    expect(fs.readFileSync(runs, 'utf8')).toBe('ran\n');
  });

  test('cannot be named by a project, even a trusted one', async () => {
    const { settings } = await serve();
    const root = scratchFolder({ '.sightline/settings.json': JSON.stringify(settings) });
    const { spec, status } = setUp({}, { root, options: { trust: true } });
    expect([await spec(), (await status()).use]).toEqual([undefined, 'default']);
  });

  longTest('is reached from the index’s worker through the proxy in Settings', async () => {
    const server = await serve();
    const proxy = await companyNetwork({ 'embeddings.invalid': server.baseUrl });
    onTestFinished(proxy.close);
    const embeddings = { baseUrl: 'https://embeddings.invalid/v1', model: 'toy' };
    const network = { proxy: proxy.url, caFile: proxy.caFile };
    const { client } = setUp({ embeddings, network }, { root: scratchRepository({ 'a.js': 'const car = 1;\n' }) });
    expect(await client.call('code.build', {})).toMatchObject({ embedded: 1 });
    expect([proxy.seen.length, server.texts.at(-1)]).toEqual([server.requests.length, expect.stringContaining('car')]);
  });

  test('gets batches, a retry when it is busy, and a shorter text when it refuses a long one', async () => {
    const server = await serve();
    const { spec } = setUp(server.settings);
    const embedder = await openEmbedder(await spec());
    Object.assign(server, { faults: [{ status: 429 }, { status: 503 }], longest: 500 });
    const texts = [...Array(37).fill('photo'), 'car '.repeat(200), '', 'automobile'];
    const vectors = await embedder.embed(texts, 'passage');
    expect(vectors).toHaveLength(40);
    expect(vectors[37]).toEqual(vectors[39]);
    expect(vectors[0]).not.toEqual(vectors[39]);
    expect(Math.max(...server.requests.map(({ body }) => body.input.length))).toBe(32);

    server.fault = { status: 500 };
    await expect(embedder.embed(['red'], 'query')).rejects.toThrow('is busy or failing');
    server.fault = { status: 200, body: { data: [] } };
    await expect(embedder.embed(['red'], 'query')).rejects.toThrow('sent no vectors');
    server.fault = { status: 200, body: { data: [{ embedding: [1] }] } };
    await expect(embedder.embed(['red'], 'query')).rejects.toThrow('changed their size');
    const stop = new AbortController();
    server.hold = new Promise(() => {});
    const asked = server.requests.length;
    const waiting = embedder.embed(['red'], 'query', stop.signal);
    await until(() => server.requests.length > asked);
    stop.abort(new Error('Stop'));
    await expect(waiting).rejects.toThrow('Stop');
  });
});
