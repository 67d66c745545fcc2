import { expect, test } from 'vitest';
import { commandNeeds } from '../../../src/protocol/device-grants.ts';
import { excerptOf } from '../../../src/protocol/text/code-hits.ts';
import { startSession } from '../../support/engine.js';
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
