// What real logs hold beyond a plain conversation. One import takes them all, since each starts a worker.
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { startSession } from '../../support/engine.js';
import { writeFiles } from '../../support/scratch.js';
import { adopt, said, saved } from './importing.js';
import { claudeWriter, jsonLines, recorded, text, use } from './logs.js';

const made = (name) => recorded(`made/${name}`);

/** Imports the logs at once, and resolves to each one's report and a way to pick its events. */
async function importAll(...logs) {
  const { client } = await startSession([]);
  const reports = await client.call('import.run', { paths: logs.map(saved) });
  return Promise.all(
    reports.map(async (report) => {
      const { events, state } = await client.call('session.subscribe', { sessionId: report.sessionId, after: 0 });
      const { request } = await client.call('summary.read', { sessionId: report.sessionId });
      return { ...report, state, request, of: (type) => events.filter((event) => event.type === type) };
    }),
  );
}

const outputs = (session) => session.of('tool.finished').map(({ output }) => output);

test("Claude Code's queued messages, side commands, titles, tasks and stray results come through", async () => {
  const { user, reply, result } = claudeWriter();
  const queued = (attachment) => ({
    ...user(''),
    type: 'attachment',
    attachment: { type: 'queued_command', ...attachment },
  });
  const task = (id, name, input, answer) => [reply(id, use(id, name, input)), result(id, answer)];
  const busy = jsonLines([
    { type: 'custom-title', customTitle: 'Mine' },
    user('Start.'),
    reply('m1', use('a', 'Bash', { command: 'a' }), use('b', 'Bash', { command: 'b' })),
    result('a', 'first'),
    queued({ prompt: [text('Also this.')] }),
    queued({ prompt: 'A job ended.', commandMode: 'task-notification' }),
    result('b', 'second'),
    ...['One', 'Two', 'Three'].flatMap((subject, n) =>
      task(subject, 'TaskCreate', { subject }, `Task #${n + 4} created`),
    ),
    ...task('c', 'TaskUpdate', { taskId: '4', status: 'completed' }, 'Updated'),
    ...task('d', 'TaskUpdate', { taskId: '5', status: 'deleted' }, 'Updated'),
    ...task('e', 'TaskUpdate', { taskId: '6', status: 'in_progress', subject: 'Last' }, 'Updated'),
    user('<command-name>/exit</command-name>', { parentUuid: 'u1' }),
    user('<local-command-stdout>Bye</local-command-stdout>'),
    { type: 'summary', summary: 'Made up', leafUuid: 'u2' },
    ...['api-request', 'api-request-blob', 'tools-used'].map((type) => ({ type })),
  ]);
  const names = ['queued', 'bash-input', 'other-title', 'tasks', 'result-first'];
  const ownTitle = made('claude-other-title').replace('elsewhere', 'b').replaceAll('"3"', '"own"');
  const [typed, bash, other, tasks, early, own, all] = await importAll(
    ...names.map((name) => made(`claude-${name}`)),
    ownTitle,
    busy,
  );

  expect(typed.of('user.message')).toMatchObject([
    { text: 'fix it' },
    { text: 'leave the tests alone', interjected: true },
  ]);
  expect([said(bash), bash.state.answer]).toEqual([['fix it'], 'done']);
  expect(bash.of('note.added')[0].text).toContain('<bash-input>ls');
  expect([other.title, own.title, tasks.title, all.title]).toEqual(['fix it', 'Another session', 'fix it', 'Mine']);
  expect(tasks.request).toBe('fix it');
  expect(tasks.state.todos).toEqual([{ text: 'Step one', status: 'pending' }]);
  expect(outputs(tasks)).toEqual(['Task #1 created', 'X']);
  expect(tasks.message + all.message).not.toContain('Skipped');
  expect([outputs(early), early.state.answer]).toEqual([['x'], 'done']);

  expect(said(all)).toEqual(['Start.', 'Also this.', '/exit']);
  expect(outputs(all).slice(0, 2)).toEqual(['first', 'second']);
  expect(all.state.todos).toEqual([
    { text: 'One', status: 'done' },
    { text: 'Last', status: 'active' },
  ]);
});

test("an older Codex's result is taken out of its JSON", async () => {
  const output = JSON.stringify({ output: 'one\ntwo', metadata: { exit_code: 2, duration_seconds: 0.1 } });
  const items = [
    { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'test it' }] },
    { type: 'function_call', call_id: 'c', name: 'shell', arguments: '{"command":["ls"]}' },
    { type: 'function_call_output', call_id: 'c', output },
  ].map((payload) => ({ type: 'response_item', payload }));
  const [codex] = await importAll(jsonLines([{ type: 'session_meta', payload: { id: 'old' } }, ...items]));
  expect(codex.of('tool.finished')).toMatchObject([{ output: 'one\ntwo', exitCode: 2 }]);
});

test('exit codes, hidden summaries and older diffs come through from Codex, pi and Kimi Code', async () => {
  const kept = [{ content: [text('Another language model started to solve this problem. The gist.')] }];
  const readable = made('codex-late-exit').replace('"6"', '"readable"').replace('[]', JSON.stringify(kept));
  const diff = ['    ...', '  8 a', '+ 9 b', '+10 c', '  9 ', '    ...', ' 20 d', '-21 e'].join('\\n');
  const long = made('pi-numbered-diff').replace('"7"', '"long"').replace('-1 x\\n+1 y', diff);
  const [codex, summarised, pi, longer, kimi] = await importAll(
    made('codex-late-exit'),
    readable,
    made('pi-numbered-diff'),
    long,
    made('kimi-exit-code'),
  );

  for (const failed of [codex, kimi])
    expect(failed.of('tool.finished')).toMatchObject([{ exitCode: 1, outcome: 'exit 1' }]);
  expect(said(codex)).toEqual(['test it']);
  expect(codex.of('note.added')[0].text).toContain('<subagent_notification>');
  expect(codex.of('summary.revised')).toMatchObject([
    { author: 'code', text: expect.stringContaining('go test ./...') },
  ]);
  expect(summarised.of('summary.revised')).toMatchObject([{ author: 'model', text: kept[0].content[0].text }]);
  expect(pi.of('tool.finished')[0].diffs).toMatchObject([{ path: 'a', hunks: [{ lines: ['-x', '+y'] }] }]);
  expect(longer.of('tool.finished')[0].diffs[0].hunks).toEqual([
    { oldStart: 8, oldLines: 2, newStart: 8, newLines: 4, lines: [' a', '+b', '+c', ' '] },
    { oldStart: 20, oldLines: 2, newStart: 22, newLines: 1, lines: [' d', '-e'] },
  ]);
});

test('a log that an earlier importer read is extended, though a command of it has ended since', async () => {
  const lines = made('codex-late-exit').split(/^/m);
  const file = saved(lines.slice(0, 4).join(''));
  const session = await startSession([]);
  await adopt(session, file);
  const ledger = new Database(path.join(session.home, 'ledger.db'));
  ledger.exec(`UPDATE events SET body = json_set(json_remove(body, '$.reading'), '$.hash', 'other', '$.items', 9)
    WHERE type = 'session.imported'`);
  ledger.close();
  writeFiles(path.dirname(file), { 'log.jsonl': [...lines, lines[1].replace('test it', 'again')].join('') });
  expect((await adopt(session, file)).outcome).toBe('extended');
  expect(said(session)).toEqual(['test it', 'again']);
});
