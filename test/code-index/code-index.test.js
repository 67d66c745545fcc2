// The index as a workdir has it, with its worker in a process of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { CodeIndex } from '../../src/code-index/code-index.ts';
import { indexFolder } from '../../src/code-index/index-file.ts';
import { IndexProcess } from '../../src/code-index/index-process.ts';
import { embedderOf } from '../../src/models/embeddings/choice.ts';
import { graphFile, runtimeFiles, tokenizerFile } from '../models/embeddings/toy-model.js';
import { startSession, until } from '../support/engine.js';
import { filesHolding } from '../support/files-holding.js';
import { longTest } from '../support/length.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { embeddingsServer, shop } from './rig.js';

const many = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`notes/${i}.txt`, `price price price, note ${i}`]));

const isAlive = (pid) => /^\d+ \(.*\) [^Z]/.test(fs.existsSync(`/proc/${pid}`) && fs.readFileSync(`/proc/${pid}/stat`));

function openCodeIndex(root, { home = scratchFolder(), idleMs, model } = {}) {
  const worker = new IndexProcess(idleMs);
  onTestFinished(() => worker.close());
  const embedder = async () => model ?? embedderOf(home, { get: async () => undefined });
  const sources = { deny: () => [], secretValues: () => [], embedder };
  return { worker, index: new CodeIndex({ root, project: root, home }, worker, sources) };
}

longTest('nothing starts before a search, and a session’s own rules filter before the limit', async () => {
  const { worker, index } = openCodeIndex(scratchFolder({ ...shop, ...many(250) }));
  expect(await index.status()).toMatchObject({ files: 0, hasModel: false });
  expect(worker.pid).toBeUndefined();
  await index.build();
  const { hits } = await index.search('note price', { limit: 1, readable: (file) => !file.includes('notes') });
  expect(hits).toMatchObject([{ path: 'src/cart.js' }]);
});

test('stored and remembered rules hold, nothing answers while they are unreadable, and Storage shows and clears it', async () => {
  const session = await startSession([], { files: shop });
  const search = async (query) => (await session.call('code.search', { query, limit: 5 })).hits;
  expect(await search('newsletter')).toHaveLength(1);
  writeFiles(session.home, { 'settings.json': JSON.stringify({ permissions: { deny: ['read(lib/**)'] } }) });
  expect(await search('newsletter')).toEqual([]);
  expect(await search('vehicle')).toHaveLength(1);
  writeFiles(session.home, {
    'memory/user/garage.md': '---\nrules: ["read(src/garage.js)"]\n---\nKeep out of the garage.',
  });
  expect(await search('vehicle')).toEqual([]);
  await session.restart();
  expect(filesHolding(indexFolder(session.home), 'newsletter')).toEqual([]);
  writeFiles(session.home, { 'settings.json': '{' });
  await expect(search('price')).rejects.toThrow('settings.json');

  expect((await session.call('storage.measure')).bytes.codeIndex).toBeGreaterThan(0);
  await session.call('storage.clearCodeIndex');
  expect(fs.existsSync(indexFolder(session.home))).toBe(false);
});

longTest('two engines build one index together, and embed each passage once', async () => {
  const server = await embeddingsServer();
  const one = await startSession([], { files: many(400), settings: server.settings });
  const other = await startSession([], { root: one.root, home: one.home });
  const built = await Promise.all([one, other].map((session) => session.call('code.build')));
  expect(built).toMatchObject(Array(2).fill({ files: 400, embedded: 400 }));
  expect(server.texts.filter((text) => text.includes('price'))).toHaveLength(400);

  await other.call('storage.clearCodeIndex');
  expect((await one.call('code.search', { query: 'note 7', limit: 1 })).hits).toHaveLength(1);
});

longTest('a worker that is killed in the middle is replaced, and what it had done is kept', async () => {
  const server = await embeddingsServer();
  const root = scratchFolder(many(400));
  const home = scratchFolder({ 'settings.json': JSON.stringify(server.settings) });
  const { worker, index } = openCodeIndex(root, { home });
  const building = index.build();
  await until(() => server.texts.length > 100);
  process.kill(worker.pid, 'SIGKILL');
  expect(await building).toMatchObject({ files: 400, modelProblem: expect.stringContaining('SIGKILL') });
  expect(await openCodeIndex(root, { home }).index.build()).toMatchObject({ embedded: 400 });
  expect(server.texts.length).toBeLessThan(400 + 70);
});

longTest('only the embedding of many passages has a low priority, in a process that ends with the worker', async () => {
  const runtime = scratchFolder({ 'tokenizer.json': tokenizerFile, 'model.onnx': graphFile() });
  writeFiles(`${runtime}/node_modules/onnxruntime-node`, runtimeFiles);
  const reading = { pooling: 'mean', mostTokens: 64, prefixes: { query: '', passage: '' } };
  const model = { kind: 'onnx', id: 'toy', folder: runtime, graph: `${runtime}/model.onnx`, runtime, ...reading };
  const { worker, index } = openCodeIndex(scratchFolder({ ...many(127), 'sky.txt': 'blue' }), { model });
  expect(await index.build()).toMatchObject({ chunks: 128, embedded: 128 });
  const [bulk] = fs.readFileSync(`/proc/${worker.pid}/task/${worker.pid}/children`, 'utf8').split(' ').map(Number);
  expect([worker.pid, bulk].map((pid) => os.getPriority(pid))).toEqual([os.getPriority(), 10]);
  expect(await index.search('blue')).toMatchObject({ by: 'meaning', hits: { 0: { path: 'sky.txt' } } });
  await worker.end();
  await until(() => !isAlive(bulk));
});

longTest('a window that opens starts the index once there is a model', async () => {
  const server = await embeddingsServer();
  const without = await startSession([], { files: shop });
  const agreed = await startSession([], { files: shop, settings: server.settings });
  for (const session of [without, agreed]) await session.call('project.describe', { promptly: true });
  await until(() => server.texts.join().includes('newsletter'));
  expect(fs.existsSync(indexFolder(without.home))).toBe(false);
});

longTest('the worker ends when idle, and the next search finds what changed meanwhile', async () => {
  const root = scratchFolder(shop);
  const { worker, index } = openCodeIndex(root, { idleMs: 100 });
  await index.build();
  await until(() => worker.pid === undefined);
  writeFiles(root, { 'zoo.txt': 'quokka' });
  expect((await index.search('quokka')).hits).toHaveLength(1);
});

for (const ending of ['', 'process.kill(process.pid, "SIGKILL")']) {
  longTest(`the worker neither holds nor outlives a program that ${ending ? 'is killed' : 'is done'}`, async () => {
    const root = scratchFolder(shop);
    const source = (name) => JSON.stringify(import.meta.dirname.replace(/test(?=.code-index$)/, 'src') + name);
    const script = `
      const { CodeIndex } = await import(${source('/code-index.ts')});
      const worker = new (await import(${source('/index-process.ts')})).IndexProcess();
      const sources = { deny: () => [], secretValues: () => [], embedder: async () => undefined };
      await new CodeIndex(${JSON.stringify({ root, project: root, home: scratchFolder() })}, worker, sources).build();
      process.stdout.write(String(worker.pid), () => { ${ending} });`;
    const child = spawn(process.execPath, ['--experimental-transform-types', '--input-type=module', '-e', script]);
    const [[pid]] = await Promise.all([once(child.stdout, 'data'), once(child, 'exit')]);
    expect(Number(pid)).toBeGreaterThan(0);
    await until(() => !isAlive(Number(pid)));
  });
}
