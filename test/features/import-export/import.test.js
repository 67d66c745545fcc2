import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { summaryHeadings } from '../../../src/protocol/events/summary.ts';
import { sightline, startCommand } from '../../support/command.js';
import { call, startSession, until, wires } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { cleanEnvironment, scratchFolder, writeFiles } from '../../support/scratch.js';
import { adopt, said, saved } from './importing.js';
import { began, claudeWriter, jsonLines, longClaudeLog, recorded, text, use } from './logs.js';

test.for([
  ['codex', 'mock/gpt-5.5', wires[0]],
  ['codex-scripts', 'mock/gpt-6.3-astra', wires[2]],
  ['pi', 'mock/scripted', wires[1]],
])('the log that %s really wrote is read, counted and continued', async ([name, model, wire]) => {
  const session = await startSession([{ text: 'Built.' }], { wire });
  const { message, title } = await adopt(session, saved(recorded(name)));
  expect(message).toMatch(/^Imported 3 messages and 5 calls from \w+\.$/);
  expect(title).toBe('Fix the cart total.');
  expect(said(session)).toEqual([title, 'How many lines mention the price?', 'Run the build.']);
  const called = session.of('tool.called');
  expect(called.map(({ narration }) => narration.source)).toEqual(['text', 'derived', 'text', 'derived', 'text']);
  expect(called[1]).toMatchObject({ tool: 'shell', subject: 'ls missing-folder' });
  const [, listed, edited, , killed] = session.of('tool.finished');
  expect([listed.outcome, killed.status]).toEqual(['exit 2', 'interrupted']);
  expect(edited.diffs).toMatchObject([{ path: 'cart.js', added: 1, removed: 1 }]);
  expect(session.of('files.changed')).toEqual([]);
  expect(session.of('turn.ended').map(({ outcome }) => outcome)).toEqual(['completed', 'completed', 'interrupted']);
  expect(await session.call('insights.read', { scope: 'session' })).toMatchObject([
    { model, requests: 7, calls: 5, usage: { output: 140 } },
  ]);

  await session.configure(session.config);
  expect((await session.turn('Go on.')).outcome).toBe('completed');
  expect(session.lastSent('tool')).toHaveLength(5);
  expect(session.of('summary.revised')).toEqual([]);
  expect(session.of('context.pruned')).toEqual([]);
});

test("Claude Code's log keeps its live branch and its times, and loses secrets, signatures and broken lines", async () => {
  const secret = 'k9f3a1c7e5b2d8046a1b7c3e';
  const session = await startSession([], { files: { '.env': `API_KEY=${secret}\n` } });
  const { user, reply, result } = claudeWriter();
  const log = jsonLines([
    user('Check the set-up.'),
    reply('m1', { type: 'thinking', thinking: 'sealed thought', signature: 'sealed' }),
    reply('m1', use('a', 'Read', { file_path: '/projects/shop/.env' })),
    reply('m1', use('b', 'Bash', { command: `echo ${secret}` })),
    result('a', 'PIN=hunter2', { parentUuid: 'u3' }),
    result('b', secret, { parentUuid: 'u4' }),
    reply('m2', text('Checked.')),
    user('A wrong turn.'),
    reply('m3', text('Going the wrong way.')),
    user('Plan it.', { parentUuid: 'u7' }),
    reply('m4', use('c', 'TodoWrite', { todos: [{ content: 'Ship', status: 'in_progress' }] })),
    result('c', ''),
    { type: 'novelty' },
    { type: 'custom-title', customTitle: 'Set-up' },
  ]);
  const report = await adopt(session, saved(`\ufeff${log}{"type":"us`.replaceAll('\n', '\r\n')));
  expect(report.message).toBe(
    'Imported 2 messages and 3 calls from Claude Code. Skipped 1 broken line and 1 unknown record.',
  );
  expect(JSON.stringify(session.events)).not.toMatch(new RegExp(`${secret}|hunter2|sealed|wrong`));
  expect(session.of('tool.finished').map(({ status }) => status)).toEqual(['ok', 'ok', 'ok']);
  expect(session.state).toMatchObject({
    title: 'Set-up',
    createdAt: began + 1000,
    updatedAt: began + 12_000,
    usage: { output: 21 },
    todos: [{ text: 'Ship', status: 'active' }],
  });
});

test("Kimi Code's log is replayed, undo included", async () => {
  const turn = (words) => [
    { type: 'context.append_message', message: { role: 'user', content: [text(words)], origin: { kind: 'user' } } },
    ...[
      { type: 'step.begin' },
      { type: 'tool.call', toolCallId: 'Read:0', name: 'Read', args: { path: 'cart.js' } },
      { type: 'tool.result', toolCallId: 'Read:0', result: { output: `for ${words}` } },
      { type: 'step.begin' },
      { type: 'content.part', part: text('Read.') },
    ].map((event) => ({ type: 'context.append_loop_event', event })),
    { type: 'usage.record', model: 'kimi-code/kimi-k3', usage: { inputOther: 5, output: 2 } },
  ];
  const head = [
    { type: 'metadata', protocol_version: '1.5', created_at: began },
    { type: 'config.update', modelAlias: 'kimi-code/kimi-k3' },
  ];
  const session = await startSession([]);
  await adopt(
    session,
    saved(jsonLines([...head, ...turn('one'), ...turn('two'), { type: 'context.undo', count: 1 }, ...turn('three')])),
  );
  expect(said(session)).toEqual(['one', 'three']);
  expect(session.of('tool.finished').map(({ output }) => output)).toEqual(['for one', 'for three']);
  expect(await session.call('insights.read', { scope: 'session' })).toMatchObject([
    { model: 'kimi-code/kimi-k3', usage: { output: 4 } },
  ]);
});

test('turns that were taken back in pi or Codex are left out', async () => {
  const session = await startSession([]);
  const [, firstAnswer] = recorded('pi').match(/"id":"(\w+)".*The total now sums/);
  const retry = { type: 'message', id: 'retry', parentId: firstAnswer, message: { role: 'user', content: 'Instead.' } };
  await adopt(session, saved(recorded('pi') + jsonLines([retry])));
  expect(said(session)).toEqual(['Fix the cart total.', 'Instead.']);
  const rollback = { type: 'event_msg', payload: { type: 'thread_rolled_back', num_turns: 2 } };
  await adopt(session, saved(recorded('codex') + jsonLines([rollback])));
  expect(said(session)).toEqual(['Fix the cart total.']);
});

test("Kimi Code's sessions are found through its index, without their sub-agents", async () => {
  const options = { cwd: scratchFolder(), env: cleanEnvironment() };
  const message = { type: 'context.append_message', message: { role: 'user', content: [text('Hello.')] } };
  const wire = (time) => jsonLines([{ type: 'metadata', protocol_version: '1.5', created_at: time }, message]);
  writeFiles(path.join(options.env.HOME, '.kimi-code'), {
    'session_index.jsonl': jsonLines([{ sessionId: 'one', workDir: options.cwd }]),
    'sessions/wd_shop/one/state.json': '{"title":"Greeting"}',
    'sessions/wd_shop/one/agents/main/wire.jsonl': wire(began),
    'sessions/wd_shop/one/agents/helper/wire.jsonl': wire(began + 1),
  });
  const { stdout } = await sightline(['import', '--json'], options);
  expect(JSON.parse(stdout)).toMatchObject([{ outcome: 'imported', title: 'Greeting' }]);
});

test('importing again adds only what is new, or says why not', async () => {
  const lines = recorded('pi').split(/^/m);
  const file = saved(lines.slice(0, 12).join(''));
  const session = await startSession([{ text: 'Yes.' }]);
  const again = (content) => {
    fs.writeFileSync(file, content.join(''));
    return adopt(session, file);
  };
  await adopt(session, file);
  const first = [...session.events];
  expect((await adopt(session, file)).outcome).toBe('unchanged');
  expect((await again(lines.with(4, lines[4].replace('Fix', 'Mend')))).message).toMatch(/rewritten in pi/);
  expect(session.events).toEqual(first);
  expect((await again(lines.slice(0, 16))).message).toBe('Added 1 message and 1 call from pi.');
  expect(session.events.slice(0, first.length)).toEqual(first);
  expect(said(session)).toHaveLength(2);
  await session.configure(session.config);
  await session.turn('Sure?');
  expect((await again(lines)).message).toMatch(/continued in Sightline/);
});

test('a history far over the window goes on, and recall finds what was compacted', async () => {
  const contextWindow = 16_000;
  const session = await startSession([call('recall', { query: 'landmark3x' }), { text: 'Found.' }], {
    model: { contextWindow },
    server: {
      contextWindow,
      summary: () => ({ text: summaryHeadings.map((name) => `## ${name}\n- Some.`).join('\n') }),
    },
  });
  await adopt(session, saved(jsonLines([...longClaudeLog(300, 'code '.repeat(600))])));
  await session.configure(session.config);
  expect((await session.turn('What was in part 3?')).outcome).toBe('completed');
  expect(session.lastSent('tool').at(-1)).toContain('landmark3x code');
  expect(session.lastSent('user').join()).toContain('Never touch the lock file.');
});

test("the agent's own summary stands in for what it had compacted", async () => {
  const { user, reply } = claudeWriter();
  const before = [user('Start.'), reply('m1', text('Old findings.'))];
  const summary = user('The gist so far.', { isCompactSummary: true, parentUuid: null, logicalParentUuid: 'u2' });
  const after = [user('More.'), reply('m2', text('New findings. '.repeat(7000)))];
  const session = await startSession([{ text: 'Yes.' }]);
  await adopt(session, saved(jsonLines([...before, summary, ...after])));
  expect(said(session)).toEqual(['Start.', 'More.']);
  await session.configure(session.config);
  await session.turn('Go on.');
  expect(session.lastSent().join()).toMatch(/The gist so far.*New findings/s);
  expect(session.lastSent().join()).not.toContain('Old findings');
});

longTest(
  'the command finds only this project, names a bad file, and leaves no half session when it is killed',
  async () => {
    const options = { cwd: scratchFolder(), env: cleanEnvironment() };
    writeFiles(options.env.HOME, {
      '.codex/sessions/2026/here.jsonl': recorded('codex', options.cwd),
      '.pi/agent/sessions/other/there.jsonl': recorded('pi'),
    });
    expect((await sightline(['import'], options)).stdout).toMatch(/^\w{16} {2}Fix the cart total\.\n.*from Codex\.\n$/);
    const bad = await sightline(['import', saved('{"a":1}\n'), 'nowhere'], options);
    expect([bad.code, bad.stderr]).toEqual([1, expect.stringMatching(/not a session log.*\n.*does not exist/)]);

    const ledger = new Database(path.join(options.env.SIGHTLINE_HOME, 'ledger.db'));
    const count = (rows) => ledger.prepare(`SELECT count(*) FROM ${rows}`).pluck().get();
    const staged = () => count('events WHERE session_id NOT IN (SELECT id FROM sessions)');
    const file = saved(jsonLines([...longClaudeLog(2000, 'code '.repeat(800))]));
    const doomed = startCommand(['import', file], options);
    await until(staged);
    doomed.child.kill('SIGKILL');
    await doomed.done;
    expect(count('sessions')).toBe(1);
    expect((await sightline(['import', file], options)).stdout).toContain('2000 calls');
    expect([count('sessions'), staged()]).toEqual([2, 0]);
    ledger.close();
  },
);
