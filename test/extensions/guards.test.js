import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { matcherOf } from '../../src/extensions/hooks/hook-matcher.ts';
import { lacksScript, withTrustedScripts } from '../../src/extensions/hooks/hook-scripts.ts';
import { call } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { scratchFolder, scratchRepository, writeFiles } from '../support/scratch.js';
import { delegate, team } from '../support/team.js';
import { decides, done, hooks, setUp } from './rig.js';

const shell = (command) => call('shell', { command });
const write = (path) => call('write', { path, content: 'x' });
const withFields = (text, fields) => JSON.stringify({ ...JSON.parse(text), ...fields });
const outcomes = (session, type = 'tool.finished') => session.of(type).map(({ outcome }) => outcome);

test('a file of guards that cannot be read stops the turn, until it is mended or switched off for that fault', async () => {
  const good = JSON.stringify({ permissions: { deny: ['Read(pay.txt)'] } });
  const read = call('read', { path: 'hr/pay.txt' });
  const files = { '.claude/settings.json': `{${good}`, 'hr/pay.txt': 'Salaries', 'AGENTS.md': 'See @hr/pay.txt' };
  const session = await setUp([read, done, done], { files });
  await expect(session.send('Go')).rejects.toThrow(
    /settings\.json, line 1, column 2: .*No turn runs without its rules/,
  );
  writeFiles(session.root, { '.claude/settings.json': good });
  await session.turn('Go');
  expect(outcomes(session)).toEqual(['denied by read(**/pay.txt)']);
  expect(session.sent()).not.toContain('Salaries');

  writeFiles(session.userHome, { '.codex/hooks.json': '{ "PreToolUse": [] }' });
  await expect(session.send('Again')).rejects.toThrow('hooks.json: Put the events inside "hooks".');
  const { id } = (await session.list()).find(({ stopsTurns }) => stopsTurns);
  await session.call('extensions.switch', { id, on: false });
  expect(await session.turn('Again')).toMatchObject({ outcome: 'completed' });
  expect(session.notices().at(-1)).toContain('You have switched the file off');
  writeFiles(session.userHome, { '.codex/hooks.json': '{' });
  await expect(session.send('Once more')).rejects.toThrow('hooks.json, line 1');
});

test('what has no effect is named: unknown settings, a rule that matches nothing and a missing import', async () => {
  const ofProject = { permissions: { deny: ['edit(migrations/**)', 'edit(app/**)'] }, '//': 'A comment' };
  const session = await setUp([done], {
    files: {
      '.sightline/settings.json': JSON.stringify(ofProject),
      'app/migrations/1.sql': '',
      'AGENTS.md': 'Read @docs/style.md, ask @alice, and use @types/node and @app.route.',
    },
    settings: {
      voices: 2,
      providers: { compatible: { timeout: 5 }, opnai: {} },
      mcpServers: { db: { command: 'true', enabled: false, disabledTool: ['drop'] } },
      permissions: { deny: ['edit(elsewhere/**)'] },
    },
  });
  await session.turn('Go');
  const unknown = ['voices', 'providers.compatible.timeout', 'mcpServers.db.disabledTool'];
  expect(session.notices()).toEqual([
    'AGENTS.md imports @docs/style.md, which does not exist.',
    ...unknown.map((name) => expect.stringContaining(`Sightline has no setting "${name}"`)),
    expect.stringContaining('"providers.opnai" is not the provider "openai"'),
    expect.stringContaining('the deny rule edit(migrations/**) matches nothing yet, since migrations does not exist'),
  ]);
  const { rules } = await session.call('permissions.list');
  expect(rules.map(({ missing }) => missing)).toEqual(['elsewhere', 'migrations', undefined]);
});

test('`if`, `args`, `env` and `onFailure` are honoured, and a hook with an unknown field cannot allow', async () => {
  const entries = hooks(
    ['PreToolUse', 'Bash', decides('allow'), { if: 'Bash(mkdir *)', statusMessage: 'Checking' }],
    ['PreToolUse', '', 'sh', { if: 'Edit(*.lock)', args: [`\${CLAUDE_PROJECT_DIR}/guard.sh`, '$a b'], env: { B: 2 } }],
    ['PreToolUse', 'Write', decides('allow'), { if: 'Write(docs/**)', unless: 'x' }],
    ['PreToolUse', 'Glob', 'exit 1', { onFailure: 'block' }],
    ['PreToolUse', 'Grep', 'no-such-program', { onFailure: 'continue' }],
  );
  const calls = [
    ...['mkdir a', 'mkdir b && touch c', 'touch d'].map(shell),
    ...['sub/yarn.lock', 'docs/a.md'].map(write),
    ...['glob', 'grep'].map((name) => call(name, { pattern: 'nowhere' })),
  ];
  const files = {
    '.claude/settings.json': withFields(entries, { env: { A: 'one' } }),
    'guard.sh': 'echo "$1, $A, $B" >&2; exit 2',
  };
  const session = await setUp([{ calls: calls.flatMap((one) => one.calls) }, done], {
    files,
    trust: true,
    mode: 'ask',
    attended: false,
  });
  await session.turn('Go');
  const status = ({ callId }) => session.of('tool.finished').find((event) => event.callId === callId).status;
  expect(session.of('tool.called').map(status).join(' ')).toBe('ok rejected rejected denied rejected denied ok');
  expect(session.lastSent('tool')[3]).toContain('$a b, one, 2');
  expect(outcomes(session, 'hook.finished').sort()).toEqual(
    ['allowed', 'cannot allow this', 'blocked', 'cannot allow this', 'exit 1, so blocked', 'exit 127'].sort(),
  );
  expect(session.notices()[0]).toMatch(/does not understand "unless" in a PreToolUse hook.*not allow/);
  expect(session.of('approval.requested').at(1).request.rules).toEqual(['shell(touch d)']);
});

longTest(
  'the user is asked in place of a guard that has a slip in it or times out, until it is switched off',
  async () => {
    const user = {
      '.claude/settings.json': hooks(
        ['PreTooluse', 'Glob', 'exit 2'],
        ['PreToolUse', 'Bash(mkdir *)', 'exit 2'],
        ['PreToolUse', 'Wirte|WebFetch', 'exit 2'],
        ['PreToolUse', 'Grep', 'sleep 300', { timeout: 0.05 }],
        ['PreToolUse', 'Read', 'sleep 300', { timeout: 0.05, onFailure: 'continue' }],
        ['PreToolUse', 'Bash', '', { type: 'prompt' }],
      ),
    };
    const glob = call('glob', { pattern: '*' });
    const asked = [glob, shell('mkdir a'), write('b'), call('grep', { pattern: 'x' })];
    const calls = [shell('true'), call('read', { path: 'a.txt' }), ...asked].flatMap((one) => one.calls);
    const files = { 'a.txt': 'a', '.claude/settings.json': hooks(['preToolUse', '', 'exit 2']) };
    const session = await setUp([{ calls }, done, glob, done], { user, files, mode: 'full', attended: false });
    await session.turn('Go');
    const status = ({ callId }) => session.of('tool.finished').find((event) => event.callId === callId).status;
    expect(session.of('tool.called').map(status).join(' ')).toBe('ok ok rejected rejected rejected rejected');
    expect(session.of('approval.requested').map(({ request }) => request.why)).toContainEqual(
      expect.stringMatching(/settings\.json: the matcher "Wirte\|WebFetch" misses a tool\. Write "Write"/),
    );
    expect(session.notices().join('\n')).toMatch(/not prompt hooks.*did not finish, so you are asked in its place/s);

    const { id } = (await session.list()).find(({ name }) => name === 'PreTooluse on Glob');
    await session.call('extensions.switch', { id, on: false });
    await session.turn('Again');
    expect(session.of('tool.finished').at(-1).status).toBe('ok');
  },
);

test.each([
  ['bash', ['Bash']],
  ['Bsah|Edit', ['Bash']],
  ['Edit|Wirte', ['Write']],
  ['Write(*.py)', ['Write']],
  ['Edit|Write(', ['Edit', 'Write']],
  ['mcp__db', ['mcp__db__drop']],
  ['*.ts', ['Bash', 'Edit', 'Write', 'mcp__db__drop']],
  ...['Bash|bash', 'shell|bash', 'NotebookEdit|WebSearch|LSP', 'Bash(.*)', 'mcp__db__.*'].map((fine) => [fine, []]),
])('the matcher %s was meant for %j, which it misses', (matcher, missed) => {
  const { mistake } = matcherOf(matcher, true);
  expect(['Bash', 'Edit', 'Write', 'mcp__db__drop'].filter((name) => mistake?.meant(name))).toEqual(missed);
});

test('what can hold no guard stops no turn, and a guard under the wrong name is named', async () => {
  const runs = [{ hooks: [{ command: 'exit 2' }] }];
  const events = { '//': 'Ours', Setup: runs, _PreToolUse: runs, SessionEnd: [{}], Stop: [{}], BeforeTool: runs };
  const session = await setUp([call('glob', { pattern: '*' }), done], {
    user: {
      '.claude/settings.json': `\uFEFF// Mine\n${JSON.stringify({ hooks: events, permissions: { denied: ['Read'] } })}`,
      '.codex/hooks.json': '{ "hooks": [] }',
    },
  });
  await session.turn('Go');
  expect(session.of('tool.finished')).toMatchObject([{ status: 'ok' }]);
  expect(session.notices()).toEqual([
    expect.stringContaining('the Stop hooks do not run, since "Stop.0.hooks" is missing'),
    expect.stringContaining('"BeforeTool" is not an event'),
    expect.stringContaining('"permissions.denied" is not read'),
  ]);
  writeFiles(session.userHome, { '.codex/hooks.json': '{ "hooks": { "PreToolUse": [{}] } }' });
  await expect(session.send('Again')).rejects.toThrow('"hooks.PreToolUse.0.hooks" is missing');
});

test('a guard in an ignored folder above the project holds in a worktree, and the user stands in once it changes', async () => {
  const top = scratchRepository({ '.gitignore': '.claude\n', 'web/a.txt': '' });
  writeFiles(top, {
    '.claude/settings.json': hooks(['PreToolUse', 'Write', 'sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh']),
    '.claude/hooks/guard.sh': 'echo "Frozen in $CLAUDE_PROJECT_DIR" >&2; exit 2',
  });
  const script = team({
    Start: [delegate('Job A', { worktree: true }), done, write('b.txt'), done],
    'Job A': [write('b.txt'), done],
  });
  const session = await setUp(script, { root: path.join(top, 'web'), trust: true, mode: 'full', attended: false });
  await session.turn('Start');
  const results = session.server.steps.flatMap(({ messages }) => messages.map(({ text }) => text));
  expect(results).toContainEqual(expect.stringContaining(`Frozen in ${session.home}/worktrees/`));

  writeFiles(top, { '.claude/hooks/guard.sh': 'exit 0' });
  await session.turn('Again');
  expect(session.of('approval.requested')[0].request.why).toContain('until you trust this project again');
  expect(fs.existsSync(session.file('b.txt'))).toBe(false);
});

test("a worktree's hook gets the trusted copy of what it runs, and never of what it works on", () => {
  const original = scratchFolder({ 'a.sh': 'a', 'same.sh': 's', 'h/b.sh': '. "$CLAUDE_PROJECT_DIR/h/lib.sh"' });
  const copy = scratchFolder({ 'a.sh': 'changed', 'same.sh': 's', 'new.sh': 'n' });
  const run = (command, args) => withTrustedScripts({ command, args }, original, copy);
  expect(run('./same.sh && bash -e ./a.sh')).toEqual({
    command: `./same.sh && bash -e '${original}/a.sh'`,
    projectFolder: copy,
  });
  expect(run('python3', ['h/b.sh'])).toEqual({
    command: 'python3',
    args: [`${original}/h/b.sh`],
    projectFolder: original,
  });
  expect([run('sh new.sh'), run('shfmt -w a.sh')]).toEqual([undefined, undefined]);
  expect(['node gone.js', 'grep -q gone.js'].map((command) => lacksScript({ command }, copy))).toEqual([true, false]);
});
