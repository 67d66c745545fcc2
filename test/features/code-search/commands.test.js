import { expect, onTestFinished, test } from 'vitest';
import { commandNeeds } from '../../../src/protocol/device-grants.ts';
import { excerptOf } from '../../../src/protocol/text/code-hits.ts';
import { startEmbeddingsServer } from '../../support/embeddings-server.js';
import { startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { scratchRepository, writeFiles } from '../../support/scratch.js';

longTest("a session's search keeps to its worktree, and a rebuild of the project leaves that whole", async () => {
  const root = scratchRepository({ 'cart.py': 'def total(prices):\n    return sum(prices)\n' });
  const { client, config } = await startSession([], { root });
  const { id: sessionId } = await client.call('worktree.start', { config: { mode: config.mode }, title: 'Apart' });
  const { events } = await client.call('session.subscribe', { sessionId, after: 0 });
  writeFiles(events.find(({ worktree }) => worktree).worktree.folder, { 'back.py': 'def refund(order):\n    pass\n' });
  const found = async (sessionId) =>
    (await client.call('code.search', { sessionId, query: 'refund', limit: 5 })).hits.map(({ path }) => path);
  expect([await found(sessionId), await found()]).toEqual([['back.py'], []]);
  expect(await client.call('code.build', { afresh: true })).toMatchObject({ files: 1, waiting: 0 });
  expect(await found(sessionId)).toEqual(['back.py']);
});

longTest('nothing more goes to an endpoint once it is switched off, though the index was not finished', async () => {
  const endpoint = await startEmbeddingsServer();
  onTestFinished(() => endpoint.close());
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`${i}.py`, `def refund${i}():\n    pass\n`]));
  const session = await startSession([], { files, settings: endpoint.settings });
  const held = Promise.withResolvers();
  const holdsCode = () => endpoint.requests.some(({ body }) => body.input.join().includes('refund'));
  Object.defineProperty(endpoint, 'hold', { get: () => holdsCode() && held.promise });
  const built = session.call('code.build');
  await until(holdsCode);
  await session.call('settings.write', { path: ['embeddings', 'use'], value: 'off' });
  const sent = endpoint.requests.length;
  held.resolve();
  expect(await built).toMatchObject({ files: 200, hasModel: false });
  writeFiles(session.root, { 'later.py': 'def invoice():\n    pass\n' });
  const found = await session.call('code.search', { query: 'invoice', limit: 1 });
  expect(found).toMatchObject({ by: 'words', hits: [{ path: 'later.py' }] });
  expect(endpoint.requests).toHaveLength(sent);
});

test('a paired device may search the code if it may read a file', () => {
  expect(commandNeeds['code.search']).toEqual(commandNeeds['file.read']);
});

test("an excerpt has the definition's own line, and then those that speak of the query", () => {
  const text = '  // This is send.\n  send(hook) {\n    log(that);\n    retryLater(hook);\n  }';
  expect(excerptOf({ line: 10, text, name: 'Queue.send' }, 'hooks that are retried', 2)).toEqual([
    { line: 11, text: 'send(hook) {' },
    { line: 13, text: '  retryLater(hook);' },
  ]);
});
