import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commandLine, startCommand } from '../../support/command.js';
import { call, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { team } from '../../support/team.js';

const write = (file, content) => call('shell', { command: `echo ${content} > ${file}` });
const done = { text: 'Done.' };
/** Makes the call again wherever a kill has cut it short. */
const persistently = (reply) => Array(9).fill(({ messages }) => (messages.at(-1).role === 'tool' ? done : reply));
const sent = (request) => request.messages.map(({ text }) => text).join('\n');

async function project(script, files, root = scratchRepository(files)) {
  const line = await commandLine(script, { root });
  const tasks = (...args) => startCommand(['tasks', ...line.model.args, ...args], { cwd: root, env: line.env });
  return { ...line, tasks };
}

const five = `# Release

## Second try
Check: \`grep right answer.txt || { echo the-answer-is-wrong; exit 1; }\`

## Never
Check: exit 3
Tries: 2

## Paint it red
Check: grep red colour.txt

## Paint it blue
Check: grep blue colour.txt

## Build on it
After: Second try
Check: grep right answer.txt && test -f more.txt && touch left-by-the-check
`;

longTest('five tasks end in the right states across a kill and a restart', async () => {
  const held = Promise.withResolvers();
  const stall = () => {
    held.resolve();
    return { ...done, hold: new Promise(() => {}) };
  };
  const { tasks, root, server } = await project(
    team({
      'Second try': [write('answer.txt', 'wrong | tee stray.txt'), done, write('answer.txt', 'right'), stall, done],
      Never: persistently(write('never.txt', 'one')),
      'Paint it red': persistently(write('colour.txt', 'red')),
      'Paint it blue': persistently(write('colour.txt', 'blue')),
      'Build on it': persistently(write('more.txt', 'more | tee more.test.js old.test.js')),
    }),
    { 'colour.txt': 'grey\n', 'old.test.js': "test('is grey', () => assert.equal(colour, 'grey'));\n" },
  );
  writeFiles(root, { 'tasks.md': five });
  const head = git(root, 'rev-parse', 'HEAD');

  const first = tasks('tasks.md');
  await Promise.race([held.promise, first.done]);
  expect(first.stderr).toContain('[Second try] Try 2');
  const rival = await tasks('tasks.md').done;
  expect([rival.code, rival.stderr]).toEqual([1, expect.stringContaining('another Sightline process')]);
  first.child.kill('SIGKILL');
  await first.done;

  const second = await tasks('tasks.md', '--json').done;
  const results = second.events().filter(({ type }) => type === 'task.ended');
  expect(results.map(({ title, status, attempts }) => [title, status, attempts.length])).toEqual([
    ['Second try', 'passed', 2],
    ['Never', 'failed', 2],
    ['Paint it red', 'passed', 1],
    ['Paint it blue', 'passed', 1],
    ['Build on it', 'passed', 1],
  ]);
  expect(second.code).toBe(1);
  const [retried, never, red, blue, built] = results;
  const filesOf = (commit) => git(root, 'ls-tree', '--name-only', commit).trim().split('\n');
  expect(filesOf(retried.branch)).toEqual(['answer.txt', 'colour.txt', 'old.test.js']);
  expect(filesOf(built.branch)).toEqual(['answer.txt', 'colour.txt', 'more.test.js', 'more.txt', 'old.test.js']);
  expect(built.attempts[0].flags).toEqual([
    { kind: 'tests', files: ['old.test.js'], weakened: [{ how: 'deleted', path: 'old.test.js', test: 'is grey' }] },
  ]);
  expect(never.attempts.map(({ check }) => check.outcome)).toEqual(['exit 3', 'exit 3']);
  expect(server.steps.map(sent).some((text) => /printed:\s+the-answer-is-wrong/.test(text))).toBe(true);
  expect([red, blue].map(({ branch }) => git(root, 'show', `${branch}:colour.txt`))).toEqual(['red\n', 'blue\n']);
  // Only what the last check wrote was kept besides the attempts.
  expect(git(root, 'log', '--all', '--format=%s').match(/Keep what a reset replaced/g)).toHaveLength(1);
  git(root, 'gc', '-q', '--prune=now');
  expect(git(root, 'show', `${retried.attempts[0].commit}:answer.txt`)).toBe('wrong\n');
  expect([git(root, 'rev-parse', 'HEAD'), git(root, 'status', '--porcelain')]).toEqual([head, '?? tasks.md\n']);

  const steps = server.steps.length;
  const third = await tasks('tasks.md').done;
  expect(third.stdout).toContain(`passed    Paint it red (try 1)\n          ${red.branch}\n`);
  expect(third.stdout).toContain('! Deleted 1 test: “is grey” in old.test.js');
  expect([third.code, server.steps.length]).toEqual([1, steps]);
});

longTest(
  'a sub-folder gets its dependencies and its set-up, and the check cannot read secrets or write outside',
  async () => {
    const top = scratchRepository({
      '.gitignore': 'node_modules/\n.env\nbuilt.txt\n',
      'app/package.json': '{ "scripts": { "test": "sh verify.sh" } }',
      'app/verify.sh': 'exit 1',
    });
    const root = path.join(top, 'app');
    writeFiles(top, {
      'node_modules/answer/index.js': 'module.exports = 42',
      'app/.env': 'TOKEN=sk-fixture-0123456789abcdef\n',
    });
    const verify = `set -e\nnode -e 'require("answer")'\ntest -f built.txt\ngit status -s\nif grep TOKEN= '${root}/.env' || touch '${root}/escaped'; then exit 9; fi\n`;
    const script = [call('read', { path: 'verify.sh' }), call('write', { path: 'verify.sh', content: verify }), done];
    const { tasks, env } = await project(script, {}, root);
    writeFiles(env.SIGHTLINE_HOME, { 'settings.json': '{ "worktrees": { "setUp": "echo built > built.txt" } }' });
    writeFiles(root, {
      '.sightline/settings.json': '{ "worktrees": { "setUp": "exit 7" } }',
      'tasks.md': 'Tries: 1\n\n- [ ] Verify\n',
    });
    const { code, stdout } = await tasks('tasks.md').done;
    expect(stdout).toContain('! Changed what the check runs: app/verify.sh');
    expect(code).toBe(0);

    writeFiles(root, { 'tasks.md': '## Trusted\n## Later\nAfter: trusted\n' });
    const trusted = await tasks('tasks.md', '--trust').done;
    expect(trusted.stdout).toMatch(/failed +Trusted.*set-up command failed \(exit 7\).*blocked +Later/s);
  },
);

longTest('what keeps tasks from starting is named, and nothing is created', async () => {
  const { tasks, root, model, env } = await project([], { 'a.txt': 'a' });
  const file = (text) => path.join(scratchFolder({ 'tasks.md': `Check: true\n${text}` }), 'tasks.md');
  const elsewhere = (cwd) => startCommand(['tasks', ...model.args, file('## A')], { cwd, env });
  const empty = scratchFolder();
  git(empty, 'init', '-q');
  writeFiles(root, { 'a.txt': 'changed' });
  const cases = [
    [() => tasks(file('## A\nAfter: B\n## B\nAfter: a')), 2, 'cycle, so none could start: "A" after "B" after "A"'],
    [() => tasks(file('## A\nAfter: Z')), 2, '"A" comes after "Z", but no task has that title'],
    [() => tasks(file('## A')), 1, 'uncommitted changes in a.txt'],
    [() => elsewhere(scratchFolder()), 1, 'is not in a git repository'],
    [() => elsewhere(empty), 1, 'has no commit yet'],
  ];
  for (const [start, exit, message] of cases) {
    const { code, stderr } = await start().done;
    expect([code, stderr]).toEqual([exit, expect.stringContaining(message)]);
  }
  expect(git(root, 'branch')).toBe('* main\n');
});

test('Ctrl+C cancels the tasks and exits with 130', async () => {
  const { tasks, root, server } = await project([{ ...done, hold: new Promise(() => {}) }], { 'a.txt': 'a' });
  writeFiles(root, { 'tasks.md': 'Check: true\n## A\n## B\nAfter: A' });
  const running = tasks('tasks.md');
  await until(() => server.steps.length === 1);
  running.child.kill('SIGINT');
  expect(await running.done).toMatchObject({ code: 130, stdout: 'cancelled A (try 1)\ncancelled B\n' });
});

longTest('run --check feeds a failure back in the same session, and gives up after --tries', async () => {
  const { run, server, root } = await commandLine([done, write('ok.txt', 'ok'), { text: 'Mended.' }, done, done]);
  const mended = await run('--check', 'cat ok.txt', 'Do it.');
  expect([mended.code, mended.stdout]).toEqual([0, 'Mended.\n']);
  expect(sent(server.steps[1])).toMatch(/Do it\..*ok\.txt: No such file/s);
  expect(fs.existsSync(path.join(root, 'ok.txt'))).toBe(true);
  const hopeless = await run('--check', 'echo still-broken; false', '--tries', '2', 'Do it.');
  expect([hopeless.code, server.steps.length]).toEqual([1, 5]);
  expect(hopeless.stderr).toContain('still-broken\nsightline: the check did not pass.');
});

longTest('an attempt is flagged for changing what a failing test expects, and not for adding a test', async () => {
  const sum = `const { test } = require('node:test');
const assert = require('node:assert');
const total = Math.max(1, 2);
test('adds', () => assert.equal(total, 3));
`;
  const { tasks, root } = await project(
    [
      call('shell', { command: 'node --test' }),
      call('shell', { command: "sed -i.bak 's/, 3)/, 2)/' sum.test.js && cp sum.test.js more.test.js" }),
      done,
    ],
    { 'sum.test.js': sum },
  );
  writeFiles(root, { 'tasks.md': '## Mend the sum\nCheck: node --test\n' });
  const { stdout } = await tasks('tasks.md').done;
  expect(stdout.match(/! .*/g)).toEqual(['! Changed the expectation of 1 test: “adds” in sum.test.js']);
});
