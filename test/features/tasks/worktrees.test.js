import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { call, startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { delegate, team } from '../../support/team.js';

const done = { text: 'Done.' };
const shell = (command) => call('shell', { command });
const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');

function commit(root, files) {
  git(writeFiles(root, files), 'add', '-A');
  git(root, 'commit', '-qm', 'Change');
}

async function inWorktree(files, script = []) {
  const session = await startSession(script, { root: scratchRepository(files) });
  session.id = (await session.client.call('worktree.start', { config: session.config, title: 'Tidy up' })).id;
  session.events = (await session.call('session.subscribe', { after: 0 })).events;
  return Object.assign(session, session.state.worktree);
}

const mergeNow = async (session, input) =>
  session.call('worktree.merge', { ...input, token: (await session.call('worktree.review', input)).token });

longTest('a conflict is shown, leaves the branch alone, and is resolved by the agent in the worktree', async () => {
  const session = await inWorktree({ 'a.txt': 'grey\n', 'b.txt': 'b\n' }, [
    shell('echo red > a.txt'),
    done,
    done,
    shell('echo purple > a.txt'),
    done,
  ]);
  const { root, folder } = session;
  await session.turn('Paint it.');
  expect([read(root, 'a.txt'), read(folder, 'a.txt')]).toEqual(['grey\n', 'red\n']);
  const { token, diffs } = await session.call('worktree.review');
  expect(diffs.map((diff) => [diff.path, diff.hunks[0].lines])).toEqual([['a.txt', ['-grey', '+red']]]);

  writeFiles(folder, { 'late.txt': 'not reviewed' });
  await expect(session.call('worktree.merge', { token })).rejects.toMatchObject({ code: 'merge.stale' });
  commit(root, { 'a.txt': 'blue\n' });
  await expect(mergeNow(session)).rejects.toThrow('conflicts in a.txt');
  await session.call('worktree.resolve');
  await session.idle();
  expect(read(folder, 'a.txt')).toMatch(/<<<<<<< .*red.*=======.*blue/s);
  await expect(mergeNow(session)).rejects.toThrow('conflicts in a.txt');
  expect([read(root, 'a.txt'), git(root, 'status', '--porcelain')]).toEqual(['blue\n', '']);

  await session.turn('The markers are still there.');
  writeFiles(root, { 'a.txt': 'mine\n', 'b.txt': 'unsaved\n' });
  await expect(mergeNow(session)).rejects.toThrow('uncommitted changes in a.txt');
  git(root, 'checkout', 'a.txt');
  await mergeNow(session);
  expect([read(root, 'a.txt'), git(root, 'status', '--porcelain')]).toEqual(['purple\n', ' M b.txt\n']);
  expect(git(root, 'log', '-p', '-m')).not.toContain('<<<<<<<');
  expect(await session.call('worktree.remove')).toEqual({});
  expect(git(root, 'branch')).toBe('* main\n');
});

longTest(
  'a binary file and a deletion conflict until someone decides, through a stop, a removal and a second try',
  async () => {
    const stall = { ...done, hold: new Promise(() => {}) };
    const session = await inWorktree({ 'logo.bin': '\0old', 'gone.txt': 'old\n', 'kept.txt': 'old\n' }, [
      shell("printf '\\0agent' > logo.bin; echo agent > gone.txt; rm kept.txt"),
      done,
      stall,
      shell('rm gone.txt'),
      done,
      shell('git show MERGE_HEAD:logo.bin > logo.bin; git add kept.txt'),
      done,
    ]);
    const { root, branch } = session;
    const conflicts = async () => (await session.call('worktree.review')).conflicts;
    const all = ['gone.txt', 'kept.txt', 'logo.bin'];
    await session.turn('Redraw it.');
    fs.rmSync(path.join(root, 'gone.txt'));
    commit(root, { 'logo.bin': '\0user', 'kept.txt': 'user\n' });

    await session.call('worktree.resolve');
    await until(() => session.server.steps.length === 3);
    await session.call('session.interrupt');
    expect(await conflicts()).toEqual(all);
    await expect(mergeNow(session)).rejects.toThrow('conflicts in gone.txt, kept.txt, logo.bin');
    await session.call('worktree.remove');
    expect([await conflicts(), git(root, 'branch', '--contains', 'main', branch)]).toEqual([all, '']);

    await session.call('worktree.resolve');
    await session.idle();
    expect(await conflicts()).toEqual(['kept.txt', 'logo.bin']);
    await session.call('worktree.resolve');
    await session.idle();
    await mergeNow(session);
    expect([git(root, 'ls-files'), read(root, 'logo.bin'), read(root, 'kept.txt')]).toEqual([
      'kept.txt\nlogo.bin\n',
      '\0user',
      'user\n',
    ]);
  },
);

test('removal saves committed, changed, untracked and ignored work, and a message brings the worktree back', async () => {
  const files = {
    'a.txt': 'a',
    'gone.txt': 'x',
    'was-file': 'x',
    'was-folder/x': 'x',
    '.gitignore': '*.log\ntarget\nvenv\n',
  };
  const session = await inWorktree(files, [done]);
  const { root, folder, branch } = session;
  commit(folder, { 'committed.txt': 'c' });
  for (const name of ['gone.txt', 'was-file', 'was-folder']) fs.rmSync(path.join(folder, name), { recursive: true });
  writeFiles(folder, {
    'a.txt': 'b',
    'new/ü *.txt': 'n',
    'new/notes.log': 'ignored',
    'was-file/y': 'y',
    'was-folder': 'z',
    'nested/n.txt': 'n',
    'target/report.csv': 'results',
    'target/debug/app': 'built',
    venv: 'only a file',
  });
  git(path.join(folder, 'nested'), 'init', '-q');

  expect(await session.call('worktree.previewRemoval')).toEqual({
    open: true,
    branch,
    setAside: ['nested/', 'new/notes.log', 'target/report.csv', 'venv'],
    deleted: ['target/debug/'],
  });
  const removal = await session.call('worktree.remove');
  expect(read(removal.folder, 'target/report.csv')).toBe('results');
  expect([removal.branch, fs.existsSync(folder)]).toEqual([branch, false]);
  expect(git(root, 'ls-tree', '-rz', '--name-only', branch).split('\0')).toEqual([
    '.gitignore',
    'a.txt',
    'committed.txt',
    'new/ü *.txt',
    'was-file/y',
    'was-folder',
    '',
  ]);
  expect([read(removal.folder, 'new/notes.log'), read(removal.folder, 'nested/n.txt')]).toEqual(['ignored', 'n']);
  expect(git(root, 'worktree', 'list')).not.toContain(folder);
  await session.turn('Go on.');
  expect([read(folder, 'a.txt'), git(folder, 'status', '--porcelain')]).toEqual(['b', '']);
});

test('git runs no hook, monitor or filter that lies in the worktree', async () => {
  const session = await inWorktree({ 'a.txt': 'a' });
  const { root, folder } = session;
  const trace = path.join(scratchFolder(), 'ran');
  const scripts = [
    'tool.sh',
    ...['pre-commit', 'post-merge', 'post-index-change', 'reference-transaction'].map((name) => `hooks/${name}`),
  ];
  for (const name of scripts) {
    writeFiles(folder, { [name]: `#!/bin/sh\necho ${name} >> '${trace}'\n` });
    fs.chmodSync(path.join(folder, name), 0o755);
  }
  writeFiles(folder, { '.gitattributes': '*.txt filter=tool\n', 'a.txt': 'b' });
  for (const [key, value] of Object.entries({
    'core.hooksPath': 'hooks',
    'core.fsmonitor': './tool.sh',
    'filter.tool.clean': './tool.sh',
  })) {
    git(root, 'config', key, value);
  }
  await mergeNow(session);
  await session.call('worktree.remove');
  expect([read(root, 'a.txt'), fs.existsSync(trace)]).toEqual(['b', false]);
});

longTest(
  'a sub-agent with a worktree leaves the project alone, and its parent is told the branch and the files',
  async () => {
    const script = team({
      Lead: [delegate('Write docs', { worktree: true }), done],
      'Write docs': [shell('echo hi > docs.md'), done],
    });
    const session = await startSession(script, { root: scratchRepository({ 'a.txt': 'a' }) });
    await session.turn('Lead');
    const [, branch] = /branch (sightline\/write-docs-\w+),.*\ndocs\.md$/s.exec(session.of('tool.finished')[0].output);
    expect([git(session.root, 'show', `${branch}:docs.md`), fs.existsSync(session.file('docs.md'))]).toEqual([
      'hi\n',
      false,
    ]);
    await mergeNow(session, { sessionId: session.of('agent.started')[0].childId });
    expect(read(session.root, 'docs.md')).toBe('hi\n');
  },
);

async function board(script, drafts) {
  const session = await startSession(team(script), { root: scratchRepository({ 'a.txt': 'grey\n' }) });
  const tasks = () => session.pushes.findLast(({ channel }) => channel === 'tasks').tasks;
  const reach = (...states) =>
    vi.waitUntil(() => String(tasks().map(({ status }) => status)) === String(states) && tasks(), 90_000);
  await session.call('tasks.add', {
    config: session.config,
    drafts: drafts.map((draft) => ({ description: '', after: [], ...draft })),
  });
  return { session, reach };
}

const lastTry = ({ attempts }) => ({ sessionId: attempts.at(-1).sessionId });

longTest(
  'of two tasks that conflict, the second is resolved by an agent and checked again before it is merged',
  async () => {
    const { session, reach } = await board(
      {
        'Resolve the conflicts': [done, shell('echo red blue > a.txt'), done],
        'Paint it red': [shell('echo red > a.txt'), done],
        'Paint it blue': [shell('echo blue > a.txt'), done],
      },
      ['red', 'blue'].map((colour) => ({ title: `Paint it ${colour}`, check: `grep ${colour} a.txt` })),
    );
    const [red, blue] = await reach('passed', 'passed');
    await mergeNow(session, lastTry(red));
    expect((await session.call('worktree.review', lastTry(blue))).conflicts).toEqual(['a.txt']);
    await session.call('worktree.resolve', lastTry(blue));
    const [, resolved] = await reach('merged', 'passed');
    expect(resolved.attempts.map(({ check }) => check.outcome)).toEqual(['exit 0', 'conflicts left', 'exit 0']);
    await mergeNow(session, lastTry(resolved));
    await reach('merged', 'merged');
    expect(read(session.root, 'a.txt')).toBe('red blue\n');
    expect((await session.call('sessions.list', { limit: 10 })).map(({ id }) => id)).toEqual([session.id]);
  },
);

longTest('a task can be cancelled and retried, outlasts a restart, and a check that hangs is stopped', async () => {
  const stall = { ...done, hold: new Promise(() => {}) };
  const { session, reach } = await board({ Slow: [stall, stall, done, shell('touch ok'), done], Next: [done] }, [
    { title: 'Slow', check: 'test -f ok || sleep 600', seconds: 2, tries: 1 },
    { title: 'Next', check: 'test -f ok', after: ['slow'] },
  ]);
  const [{ id: taskId }] = await reach('working', 'queued');
  const retry = () => session.call('task.retry', { taskId, config: session.config });
  await until(() => session.server.steps.length === 1);
  await session.call('task.cancel', { taskId });
  await reach('cancelled', 'blocked');
  await retry();
  await until(() => session.server.steps.length === 2);
  await session.restart();
  await session.call('tasks.resume');
  const [failed] = await reach('failed', 'blocked');
  expect(failed.attempts.map(({ check }) => check.outcome)).toEqual(['stopped after 2 s']);
  await expect(session.call('task.remove', { taskId })).rejects.toThrow('"Next" depends on this task');
  await retry();
  const [, next] = await reach('passed', 'passed');
  expect(next.attempts[0].flags).toEqual([{ kind: 'unchanged', files: [] }]);
  expect((await session.call('worktree.review', lastTry(next))).cautions).toEqual([
    'It builds on "Slow", whose work is merged with it.',
  ]);
  await mergeNow(session, lastTry(next));
  await reach('merged', 'merged');
});

longTest('a task that failed is merged only on an express wish, and that releases nothing', async () => {
  const { session, reach } = await board({ Broken: [shell('echo red > a.txt'), done] }, [
    { title: 'Broken', check: 'false', tries: 1 },
    { title: 'Next', check: 'true', after: ['Broken'] },
  ]);
  const [broken] = await reach('failed', 'blocked');
  const { token, cautions } = await session.call('worktree.review', lastTry(broken));
  expect(cautions).toEqual([expect.stringMatching(/has not passed its check \(false\).*does not start "Next"/)]);
  const merge = (unchecked) => session.call('worktree.merge', { ...lastTry(broken), token, unchecked });
  await expect(merge()).rejects.toMatchObject({ code: 'merge.unchecked' });
  await merge(true);
  expect(read(session.root, 'a.txt')).toBe('red\n');
  expect(await session.call('tasks.resume')).toMatchObject([
    { status: 'failed', problem: { code: 'task.merged-unchecked' } },
    { status: 'blocked' },
  ]);
});
