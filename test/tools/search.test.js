import { expect, onTestFinished, test, vi } from 'vitest';
import { ReadWriteLock } from '../../src/agent/session/workdir.ts';
import { translateCall } from '../../src/features/import-export/foreign-call.ts';
import { Problem } from '../../src/protocol/problem.ts';
import { searchTool } from '../../src/tools/search.ts';
import { done, hooks, setUp } from '../extensions/rig.js';
import { startEmbeddingsServer } from '../support/embeddings-server.js';
import { call, startSession, until } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { scratchFolder } from '../support/scratch.js';
import { delegate, team } from '../support/team.js';

const files = {
  'hooks/send.py': 'import time\n\n\ndef resend_webhook(event):\n    """Waits for the backoff."""\n    time.sleep(2)\n',
  'cart.py': 'def total(prices):\n    return sum(prices)\n',
  'private/webhook.py': 'def webhook_launch_plan():\n    pass\n',
  '.env': 'WEBHOOK_TOKEN=abcdefghijklmnop1234\n',
};
const search = (query, path) => call('search', { query, path });
const results = (session) => session.of('tool.finished');

test('in plan mode it gives places and lines, says that words alone were used, and keeps to the rules', async () => {
  const script = [
    search('webhook'),
    search('webhook', 'private'),
    search('webhook', 'cart.py'),
    search('webhook', scratchFolder()),
    call('search', { pattern: 'sum\\(' }),
    done,
  ];
  const settings = { permissions: { deny: ['read(private/**)'] } };
  const session = await startSession(script, { files, settings, mode: 'plan' });
  await session.turn('Look around');
  const [found, denied, none, outside, grepped] = results(session);
  expect(found.output).toMatch(/^hooks\/send\.py:\d-6 resend_webhook\n(.*\n)*4: def resend_webhook\(event\):\n/);
  expect(found.output).toMatch(/\n\[Matched by words alone[^\n]*$/);
  expect(found.output).not.toMatch(/private|\.env/);
  expect([found.outcome, denied.status, none.outcome]).toEqual(['1 hit, by words', 'denied', 'no hits, by words']);
  expect(outside.outcome).toBe('outside the project');
  expect(grepped).toMatchObject({ tool: 'grep', output: 'cart.py:2:    return sum(prices)' });
});

longTest('with a model, it finds code that shares no word with the query', async () => {
  const endpoint = await startEmbeddingsServer();
  onTestFinished(() => endpoint.close());
  const session = await startSession([search('money'), done], { files, settings: endpoint.settings });
  await session.call('code.build');
  await session.turn('Look');
  expect(results(session)[0].output).toMatch(/^cart\.py:1-2 total\n/);
  expect(results(session)[0].output).not.toContain('[');
});

longTest('a model that never answers keeps neither a writer nor Stop waiting', async () => {
  const endpoint = await startEmbeddingsServer();
  onTestFinished(() => endpoint.close());
  const script = [search('money'), call('write', { path: 'a.txt', content: 'x' }), done];
  const session = await startSession(script, { files, settings: endpoint.settings });
  await session.call('code.build');
  endpoint.hold = new Promise(() => {});
  const asked = endpoint.requests.length;
  const acquire = vi.spyOn(ReadWriteLock.prototype, 'acquire');
  onTestFinished(() => acquire.mockRestore());
  await session.send('Look');
  await until(() => endpoint.requests.length > asked);
  const release = await acquire.mock.contexts[0].acquire('write');
  release();
  await session.call('session.interrupt');
  await session.idle();
  await session.turn('Write');
  expect(results(session).map(({ status }) => status)).toEqual(['interrupted', 'ok']);
});

test("a sub-agent that may Grep may search, and Grep's hook guards it", async () => {
  const script = team({
    Start: [delegate('Job A', { kind: 'finder' }), delegate('Job B', { kind: 'reader' }), done],
    'Job A': [search('webhook', 'hooks'), done],
    'Job B': [done],
  });
  const agent = (name, tools) => `---\nname: ${name}\ndescription: Looks\n${tools}\n---\nLook.`;
  const session = await setUp(script, {
    trust: true,
    files: {
      ...files,
      '.claude/agents/finder.md': agent('finder', 'tools: Grep'),
      '.claude/agents/reader.md': agent('reader', 'tools: Read, Grep\ndisallowedTools: Grep'),
      '.claude/settings.json': hooks(['PreToolUse', 'Grep', 'cat >&2; exit 2']),
    },
  });
  await session.turn('Start');
  expect([session.offered(1), session.offered(4)]).toEqual([['grep', 'search'], ['read']]);
  expect(session.sent(2)).toContain('"tool_name":"Grep","tool_input":{"pattern":"webhook","path":"hooks"}');
});

test('the model hears of each gap in the index, and a broken index does not fail the turn', async () => {
  const root = scratchFolder();
  const context = { root, outputLimit: 9000, readable: () => () => true };
  const run = (search) => searchTool({ search }).prepare({ query: 'x' }, context).run();
  const status = { working: 'words', files: 1, waiting: 5, chunks: 8, embedded: 2, hasModel: true, bounded: 'Large.' };
  const { output, outcome } = await run(async () => ({ hits: [], by: 'meaning', status }));
  expect(output).toMatch(/^No hits.*\n\[Only 25% .*\n\[The index is still being built.*\n\[The project is too large/);
  expect(outcome).toBe('no hits, index unfinished');
  const broken = vi.fn().mockRejectedValue(new Problem('index.full', 'The disk is full.'));
  await expect(run(broken)).rejects.toMatchObject({
    outcome: 'no index',
    message: expect.stringContaining('use grep'),
  });
});

test("an imported log's searches are shown as the tools that they were", () => {
  const shown = (name, input) => translateCall({ name, input }, (file) => file);
  expect(shown('search', { pattern: 'a.*b' })).toMatchObject({ tool: 'grep', subject: 'a.*b' });
  expect(shown('codebase_search', { query: 'retries' })).toMatchObject({ tool: 'search', subject: 'retries' });
});
