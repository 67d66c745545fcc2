import { expect, test } from 'vitest';
import { linked, toStart } from '../../../renderer/tasks/draft-links.ts';
import { startSession, until } from '../../support/engine.js';
import { scratchRepository } from '../../support/scratch.js';

test("a model's untidy draft is kept, its question is shown, and drafting can be stopped", async () => {
  const session = await startSession([], { root: scratchRepository({ 'a.txt': 'a' }) });
  const draft = (reply) => {
    session.server.answers.title = reply;
    return session.call('tasks.draft', { specification: 'A parser.', config: session.config });
  };
  const tasks =
    '## Parse\nRead it.\nCheck: `make` and look\nTries: many\n\n## Print\nCheck: `make print`\nAfter: Parse';
  expect(await draft({ text: `Here they are:\n\n\`\`\`markdown\n${tasks}\n\`\`\`\nGood luck.` })).toEqual([
    { title: 'Parse', description: 'Read it.\nCheck: `make` and look\nTries: many', check: '', after: [] },
    { title: 'Print', description: '', check: 'make print', after: ['Parse'] },
  ]);
  expect(await draft({ text: '## Parse\nCheck:\n```sh\nmake\n```' })).toMatchObject([{ check: 'make' }]);
  await expect(draft({ text: 'Which language?' })).rejects.toThrow('drafted no task. It said: “Which language?”');

  const stalled = expect(draft({ text: '## Pa', hold: new Promise(() => {}) })).rejects.toMatchObject({
    code: 'tasks.stopped',
  });
  await until(() => session.server.requests.length === 4);
  await session.call('tasks.stopDrafting');
  await stalled;
});

test('a dependency stays with its draft or task, whatever the titles become', () => {
  const draft = (key, title, after = []) => ({ key, title, description: '', check: 'true', after });
  const [parse, print] = linked(
    [draft('1', '1. Parse'), draft('2', 'Print', ['parse.', 'Set up', 'Unknown'])],
    [{ id: 'task', title: 'Set up' }],
  );
  const [, , started] = toStart([{ ...parse, title: 'Read' }, draft('3', 'Parse'), print]);
  expect(started).toMatchObject({ after: ['Unknown', 'Read'], needs: ['task'] });
  expect(() => toStart([parse, draft('3', ' ')])).toThrow('Task 2 has no title');
});
