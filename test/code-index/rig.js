// The worker's indexer in the test's own process, which spares each test the start of another.
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { indexFileOf } from '../../src/code-index/index-file.ts';
import { Indexer } from '../../src/code-index/indexer.ts';
import { embedderOf } from '../../src/models/embeddings/choice.ts';
import { startEmbeddingsServer } from '../support/embeddings-server.js';
import { filesHolding } from '../support/files-holding.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

export const shop = {
  'src/cart.js': 'export function totalPrice(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n',
  'src/garage.js': 'export function parkVehicle(slot) {\n  slot.taken = true;\n}\n',
  'lib/mail.py': 'def send_newsletter(readers):\n    return [reader.address for reader in readers]\n',
};

export async function embeddingsServer() {
  const server = await startEmbeddingsServer();
  onTestFinished(() => server.close());
  return server;
}

export function openIndex(project, { home = scratchFolder({}, 'data'), server, bounds } = {}) {
  const choose = (settings) => writeFiles(home, { 'settings.json': JSON.stringify(settings) });
  if (server) choose(server.settings);
  const setup = { deny: [], values: [] };
  const noKeys = { get: async () => undefined };
  const indexer = new Indexer(async () => ({ ...setup, embedder: await embedderOf(home, noKeys) }), bounds);
  onTestFinished(() => indexer.close());
  const at = (root) => {
    const use = (work) => indexer.with({ root, project, home }, work);
    const search = (query, more) => use((checkout) => checkout.search({ query, limit: 10, within: '.', ...more }));
    return {
      search,
      paths: async (...question) => (await search(...question)).hits.map((hit) => hit.path),
      build: () => use((checkout) => checkout.build()),
      status: () => use((checkout) => checkout.status()),
      write: (files) => writeFiles(root, files),
      remove: (name) => fs.rmSync(path.join(root, name), { recursive: true }),
    };
  };
  const holds = (text) => filesHolding(home, text).length > 0;
  return { ...at(project), at, home, setup, indexer, choose, holds, file: indexFileOf(home, project) };
}
