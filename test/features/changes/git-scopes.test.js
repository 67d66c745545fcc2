import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { longTest } from '../../support/length.js';
import { cleanEnvironment, git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { branch, changedLines, edit, lines, shell, start, treeOf, uncommitted, write } from './rig.js';

const byPath = ({ files }, show) => Object.fromEntries(files.map((file) => [file.path, show(file)]));
const writers = (changes) => byPath(changes, ({ parts }) => parts.map((part) => part.writers.join('+')));
const standings = (changes) => byPath(changes, ({ parts }) => parts.map((part) => part.standing));
const commitAs = (root, name) => git(root, 'commit', '-qam', 'Work', `--author=${name} <${name}@example.com>`);
const png = (last) => Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, last]);

longTest("each hunk names its writers, and a revert takes only the agent's lines", async () => {
  const s = await start({ root: scratchRepository({ a: lines(60), gone: 'x\n' }) });
  s.save('a', 'line 2\n', 'mine\n');
  await s.does(
    edit('a', 'line 15\n', 'agent\n'),
    edit('a', 'line 30\n', 'total = price\n'),
    edit('a', 'line 45\n', ''),
  );
  s.save('a', 'total = price', 'total = price * 2');
  s.save('a', 'line 47\n', '');
  fs.rmSync(s.file('gone'));
  writeFiles(s.root, { notes: 'n\n' });
  const data = treeOf(s.file('.git'));

  const changes = await s.changes(uncommitted);
  expect(writers(changes)).toEqual({
    a: ['user', 'agent', 'agent+user', 'agent+user'],
    gone: ['user'],
    notes: ['user'],
  });
  expect(standings(changes).a).toEqual(['fixed', 'applied', 'conflict', 'applied']);
  const alone = await s.call('changes.read', { scope: uncommitted, sessionId: undefined });
  expect(writers(alone).a).toEqual(['user', 'session', 'session+user', 'session+user']);
  expect(treeOf(s.file('.git'))).toEqual(data);

  const revert = (at) => s.revert({ scope: uncommitted, ids: [changes.files[0].parts[at].id] });
  await expect(revert(0)).rejects.toMatchObject({ code: 'changes.not-own' });
  await expect(s.revert({ scope: uncommitted, paths: ['notes'] })).rejects.toMatchObject({ code: 'changes.not-own' });
  await expect(revert(2)).rejects.toMatchObject({ code: 'changes.conflict' });
  await revert(3);
  expect(changedLines((await s.changes(uncommitted)).files[0]).filter((line) => line.startsWith('-'))).toEqual(
    [2, 15, 30, 47].map((number) => `-line ${number}`),
  );
});

test("the branch holds its commits and the work tree, and tells other people's commits apart", async () => {
  const s = await start({ root: scratchRepository({ a: lines(60), b: 'b\n' }) });
  git(s.root, 'switch', '-qc', 'topic');
  await s.does(edit('a', 'line 5\n', 'first\n'));
  git(s.root, 'commit', '-qam', 'The agent');
  s.save('a', 'line 20\n', 'theirs\n');
  commitAs(s.root, 'Colleague');
  s.save('a', 'line 35\n', 'mine\n');
  git(s.root, 'commit', '-qam', 'Mine');
  git(s.root, 'switch', '-q', 'main');
  s.save('b', 'b', 'later');
  commitAs(s.root, 'Colleague');
  git(s.root, 'switch', '-q', 'topic');
  await s.does(edit('a', 'line 50\n', 'second\n'));

  const changes = await s.changes(branch);
  expect(changes).toMatchObject({ base: 'main', files: [{ authors: ['Colleague'] }] });
  expect(writers(changes)).toEqual({ a: ['agent', 'commit', 'user', 'agent'] });
  expect(standings(changes).a).toEqual(['fixed', 'fixed', 'fixed', 'applied']);
  const sides = await s.call('changes.sides', { scope: branch, path: 'a' });
  expect(sides).toMatchObject({ before: { text: lines(60) }, after: { text: s.text('a') } });
  expect(sides.version).toBe(changes.files[0].version);

  git(s.root, 'merge', '-q', '--no-commit', 'main');
  const merging = await s.changes(uncommitted);
  expect([writers(merging), merging.remark]).toEqual([
    { a: ['agent'], b: ['commit'] },
    expect.stringMatching(/^A merge/),
  ]);
});

longTest('renames, links, modes, images, encodings, odd names and secrets each show as what they are', async () => {
  const odd = ['sp ace b/x', 'quo"te\\', 'tab\tnew\nline', 'ünï 日本', ':(glob)*', '-dash'];
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const token = 'Zx81kQ0pLm4Nv7Rt2Yw9Bc3D';
  const root = scratchRepository({
    ...Object.fromEntries(odd.map((name) => [name, `${name.length}\n`])),
    ...{ old: lines(20), run: 'r\n', kind: 'k\n', 'pic.png': png(1), wide: utf16('a\n'), touched: 't\n' },
    ...{ '.gitattributes': 'crlf text eol=crlf\nhid -diff\n', crlf: 'a\r\nb\r\n', hid: 'a\n' },
    '.npmrc': `//registry.example/:_authToken=old${token}\n`,
  });
  const s = await start({ root });
  writeFiles(root, Object.fromEntries(odd.map((name) => [name, 'new\n'])));
  writeFiles(root, {
    'pic.png': png(2),
    wide: utf16('b\n'),
    crlf: 'a\r\nc\r\n',
    hid: 'b\n',
    touched: 't\n',
    empty: '',
  });
  writeFiles(root, { '.env': `API_KEY=${token}\n`, leak: `${token}\n`, '.npmrc': 'fund=false\n' });
  writeFiles(root, { big: Buffer.alloc(9 * 2 ** 20), 'nested/.git/HEAD': 'ref: refs/heads/main\n' });
  git(s.file('nested'), 'init', '-q');
  fs.renameSync(s.file('old'), s.file('new name'));
  fs.chmodSync(s.file('run'), 0o755);
  fs.rmSync(s.file('kind'));
  fs.symlinkSync('/outside', s.file('kind'));

  const changes = await s.changes(uncommitted);
  const files = byPath(changes, (file) => ({ ...file, lines: changedLines(file) }));
  expect(changes).toMatchObject({ secret: ['.env'], uncovered: ['nested'] });
  for (const name of odd) expect(files[name].lines).toEqual([`-${name.length}`, '+new']);
  expect(files).toMatchObject({
    'new name': { movedFrom: 'old', hunks: [], writers: ['user'] },
    run: { remark: 'The mode changed from 644 to 755.', writers: ['user'] },
    kind: { change: 'modified', remark: 'A symbolic link.', lines: ['-k', '+/outside'] },
    'pic.png': { image: true },
    wide: { lines: ['-a', '+b'] },
    hid: { lines: ['-a', '+b'] },
    crlf: { lines: ['-b', '+c'] },
    empty: { change: 'added' },
    big: { remark: 'The file is over 8 MB.' },
  });
  expect(files.touched).toBeUndefined();
  const sides = (path, movedFrom) => s.call('changes.sides', { scope: uncommitted, path, movedFrom });
  expect(JSON.stringify([changes, await sides('leak'), await sides('.npmrc')])).not.toContain(token);
  await expect(sides('.env')).rejects.toMatchObject({ code: 'changes.stale' });
  expect((await sides('pic.png')).before.image).toBe(`data:image/png;base64,${png(1).toString('base64')}`);
  expect((await sides('crlf')).after.text).toBe('a\nc\n');
  expect((await sides('new name', 'old')).before.text).toBe(lines(20));

  await s.commit({ scope: uncommitted });
  expect(git(root, 'status', '--short')).toBe('?? .env\n?? nested/\n');
});

test("no program from the repository's settings runs, and an unchanged LFS file is not listed", async () => {
  const pointer = (text) => `version https://git-lfs.github.com/spec/v1\noid sha256:${hash('sha256', text)}\nsize 4\n`;
  const attributes = '*.bin filter=lfs\na filter=own diff=own\n';
  const root = scratchRepository({
    '.gitattributes': attributes,
    a: 'a\n',
    'x.bin': pointer('same'),
    'y.bin': pointer('then'),
  });
  const ran = path.join(root, '../ran');
  for (const key of ['filter.own.clean', 'diff.own.textconv', 'diff.external', 'core.fsmonitor']) {
    git(root, 'config', key, `touch ${ran}; cat`);
  }
  git(root, 'config', 'filter.lfs.clean', `git-lfs clean; touch ${ran}`);
  const s = await start({ root: writeFiles(root, { a: 'b\n', 'x.bin': 'same', 'y.bin': 'next' }) });
  const remarks = byPath(await s.changes(branch), (file) => file.remark);
  expect(remarks).toEqual({ a: expect.stringContaining('"own"'), 'y.bin': 'Stored with Git LFS.' });
  await s.call('changes.committable', { scope: uncommitted });
  expect(fs.existsSync(ran)).toBe(false);
});

longTest("the user's commits stay theirs when the agent switches to them", async () => {
  const root = scratchRepository({ a: lines(60), b: 'b\n', gone: 'x\n' });
  git(root, 'switch', '-qc', 'topic');
  writeFiles(root, { a: lines(60).replace('line 5\n', 'mine\n'), new: 'mine\n' });
  git(root, 'rm', '-q', 'gone');
  git(root, 'add', '.');
  const env = { ...cleanEnvironment(), GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z' };
  execFileSync('git', ['commit', '-qm', 'Mine'], { cwd: root, env });
  git(root, 'switch', '-q', 'main');
  const s = await start({ root });
  await s.does(shell('git switch topic'), edit('a', 'line 50\n', 'agent\n'), shell('echo more >> b; git commit -am B'));
  const expected = { a: ['user', 'agent'], b: ['agent'], gone: ['user'], new: ['user'] };
  expect(writers(await s.changes(branch))).toEqual(expected);
  // Git dates a commit to the second, so one from the second in which a turn begins may be that turn's own.
  await sleep(1000);
  await s.does(shell('git switch main'), shell('git switch topic'));
  expect(writers(await s.changes(branch))).toEqual(expected);
});

longTest('a subfolder, a first commit, a detached HEAD and a submodule work', async () => {
  const top = scratchRepository({ 'app/a': 'a\n', other: 'o\n' });
  const inner = await start({ root: writeFiles(path.join(top, 'app'), { a: 'b\n', n: 'n\n', '../other': 'p\n' }) });
  git(top, 'switch', '-q', '--detach');
  expect(await inner.changes(branch)).toMatchObject({
    files: [{ path: 'a' }, { path: 'n' }],
    remark: /1 changed file/,
  });
  await inner.commit({ scope: branch, onBranch: '', newBranch: 'rescued' });
  expect(git(top, 'status', '-sb')).toBe('## rescued\n M other\n');

  const fresh = await start({ files: { a: 'a\n' } });
  await expect(fresh.changes(uncommitted)).rejects.toThrow('git init');
  git(fresh.root, 'init', '-q', '-b', 'main');
  expect(writers(await fresh.changes(branch))).toEqual({ a: ['user'] });
  await fresh.commit({ scope: uncommitted, sessionId: undefined });
  git(fresh.root, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', top, 'sub');
  git(fresh.root, 'commit', '-qm', 'Add it');
  git(fresh.file('sub'), 'commit', '-qm', 'Move on', '--allow-empty');
  expect((await fresh.changes(uncommitted)).files).toMatchObject([{ path: 'sub', remark: 'A submodule.', added: 1 }]);
  await fresh.commit({ scope: uncommitted });
  expect(git(fresh.root, 'status', '--short')).toBe('');
});

longTest('a missing base, a shallow clone and a partial clone each name their cause', async () => {
  const origin = scratchRepository({ a: '1\n' });
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  git(origin, 'switch', '-qc', 'topic');
  commitAs(writeFiles(origin, { a: '2\n' }), 'Colleague');
  const cloned = async (...options) => {
    const root = scratchFolder();
    git(root, 'clone', '-q', ...options, `file://${origin}`, '.');
    git(root, 'update-ref', '--no-deref', '-d', 'refs/remotes/origin/HEAD');
    return (await start({ root })).changes(branch);
  };
  await expect(cloned('--single-branch')).rejects.toMatchObject({ code: 'changes.no-base' });
  await expect(cloned('--depth=1', '--no-single-branch')).rejects.toThrow('git fetch --unshallow');
  await expect(cloned('--filter=blob:none')).rejects.toMatchObject({ code: 'changes.partial-clone' });
  expect(await cloned()).toMatchObject({ base: 'origin/main', files: [{ writers: ['commit'] }] });
});

longTest("a command's stash, merge or rename leaves each line with its writer", async () => {
  const root = scratchRepository({ a: lines(40), b: lines(30), c: 'c\n' });
  git(root, 'switch', '-qc', 'theirs');
  commitAs(writeFiles(root, { c: 'theirs\n' }), 'Colleague');
  git(root, 'switch', '-qc', 'topic', 'main');
  const s = await start({ root });
  s.save('a', 'line 3\n', 'mine\n');
  await s.does(
    shell('git stash -q'),
    shell('git merge -q theirs'),
    edit('a', 'line 30\n', 'agent\n'),
    shell('git commit -qam Work && git stash pop -q'),
    shell('mv b moved && chmod +x a'),
    write('new', 'n\n'),
  );
  s.save('moved', 'line 9\n', 'mine\n');
  const changes = await s.changes(branch);
  expect(byPath(changes, (file) => file.writers.join('+'))).toEqual({
    a: 'agent+user',
    c: 'commit',
    moved: 'agent+user',
    new: 'agent',
  });
  expect(await s.revert({ scope: branch, partial: true })).toMatchObject({ skipped: ['b', 'moved'] });
  expect([s.text('moved'), s.text('a')]).toEqual([
    lines(30).replace('line 9\n', 'mine\n'),
    lines(40).replace('line 3\n', 'mine\n').replace('line 30\n', 'agent\n'),
  ]);
});

longTest('autocrlf, a conflict, a name that is not UTF-8 and a flood of new files are all read', async () => {
  const root = scratchRepository({ a: lines(30), b: 'b\n' });
  git(root, 'config', 'core.autocrlf', 'true');
  git(root, 'config', 'core.safecrlf', 'false');
  fs.rmSync(path.join(root, 'a'));
  git(root, 'checkout', '-q', 'a');
  const s = await start({ root });
  await s.does(edit('a', 'line 4\n', 'four\n'));
  s.save('a', 'line 20', 'mine');
  const changes = await s.changes(uncommitted);
  expect([writers(changes), changedLines(changes.files[0])]).toEqual([
    { a: ['agent', 'user'] },
    ['-line 4', '+four', '-line 20', '+mine'],
  ]);
  await s.commit({ scope: uncommitted });
  expect([git(root, 'show', 'HEAD:a'), (await s.changes()).files]).toEqual([s.text('a').replaceAll('\r', ''), []]);

  git(root, 'switch', '-qc', 'topic');
  commitAs(writeFiles(root, { b: 'theirs\n' }), 'Colleague');
  git(root, 'switch', '-q', 'main');
  commitAs(writeFiles(root, { b: 'ours\n' }), 'Colleague');
  expect(() => git(root, 'merge', '-q', 'topic')).toThrow();
  fs.writeFileSync(Buffer.from(`${root}/caf\xe9`, 'latin1'), 'x\n');
  writeFiles(root, Object.fromEntries(Array.from({ length: 1010 }, (_, at) => [`new/${at}`, `${at}\n`])));
  const { files, more, uncovered } = await s.changes(uncommitted);
  expect([files.length, more.length, uncovered]).toEqual([1000, 11, ['caf\ufffd']]);
  expect(changedLines(files[0])).toEqual(['+<<<<<<< HEAD', '+=======', '+theirs', '+>>>>>>> topic']);
  expect((await s.call('changes.read', { scope: uncommitted, paths: more })).files).toHaveLength(11);
  await expect(s.commit({ scope: uncommitted })).rejects.toMatchObject({ code: 'commit.busy' });
});

longTest(
  "a fork counts its origin's changes as its own, and a worktree's session sees only its own folder",
  async () => {
    const s = await start({ root: scratchRepository({ a: 'a\n' }) });
    await s.does(write('a', 'first\n'));
    const fork = (await s.call('session.fork')).session.id;
    const read = (sessionId, scope) => s.call('changes.read', { sessionId, scope });
    expect(writers(await read(fork, uncommitted))).toEqual({ a: ['agent'] });
    const other = await s.call('worktree.start', { config: { mode: 'auto' }, title: 'Other' });
    const folder = git(s.root, 'worktree', 'list', '--porcelain')
      .match(/^worktree .*/gm)[1]
      .slice(9);
    writeFiles(folder, { b: 'b\n' });
    expect(await s.commit({ sessionId: other.id, scope: branch })).toMatchObject({
      branch: other.branch,
      paths: ['b'],
    });
    expect(writers(await read(other.id, branch))).toEqual({ b: ['user'] });
    expect(writers(await read(s.id, branch))).toEqual({ a: ['agent'] });
  },
);
