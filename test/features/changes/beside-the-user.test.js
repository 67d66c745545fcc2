// What Changes shows and does once the user, or a command, has been at the same files.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { shiftOf } from '../../../src/protocol/text/line-comments.ts';
import { until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchRepository, writeFiles } from '../../support/scratch.js';
import { changedLines, edit, lines, session, shell, start, write } from './rig.js';

const shown = async (s, scope) =>
  Object.fromEntries((await s.changes(scope)).files.map((f) => [f.path, changedLines(f)]));
const rewindFiles = (s, seq) => s.call('rewind.apply', { seq, what: 'files', confirmed: true });

test('undo leaves what a command brought in from an ignored place, and says so', async () => {
  const ignored = ['app/db.sqlite3', 'out/results.csv', 'out/deep/table.csv', 'notes.log', 'old.log'];
  const files = { '.gitignore': 'app/db.sqlite3\nout/\n*.log\n', 'app/main.py': 'main\n', kept: 'kept\n' };
  const s = await start({ files: { ...files, ...Object.fromEntries(ignored.map((name) => [name, `${name}\n`])) } });
  await s.does(
    shell('mv app backend; mv out/results.csv .; cp -p kept copy; echo made > made; mv kept moved; echo + >> moved'),
    shell(
      'mv out/deep/table.csv t.csv; sed -i s/out/OUT/ t.csv; sed -i /log/d .gitignore; sed -i s/log/LOG/ notes.log',
    ),
    shell('mv results.csv final.csv'),
  );
  const { arrived } = await s.call('changes.preview', { scope: session });
  expect(arrived.toSorted()).toEqual(['backend/db.sqlite3', 'notes.log', 't.csv']);
  await s.revert();
  expect(
    ['backend/db.sqlite3', 'results.csv', 't.csv', 'notes.log', 'old.log', ...Object.keys(files)].map(s.text),
  ).toEqual([
    'app/db.sqlite3\n',
    'out/results.csv\n',
    'OUT/deep/table.csv\n',
    'notes.LOG\n',
    'old.log\n',
    ...Object.values(files),
  ]);
  expect(['copy', 'made', 'moved', 'final.csv'].filter((name) => fs.existsSync(s.file(name)))).toEqual([]);
});

longTest('files that a command unpacks or copies with their old dates can be reviewed and committed', async () => {
  const s = await start({ root: scratchRepository({ '.gitignore': 'out/\n' }) });
  writeFiles(s.root, { 'out/lib/x': 'x\n', 'out/form': 'form\n', 'out/only': 'only\n' });
  for (const name of ['lib/x', 'form', 'only']) fs.utimesSync(s.file(`out/${name}`), 1e9, 1e9);
  await s.does(
    shell('tar cf - -C out lib | tar xf - 2>&1 && cp -p out/form form'),
    shell('cp -p out/on* moved; rm out/on*'),
    edit('form', 'form', 'filled'),
  );
  expect(await shown(s)).toEqual({ form: ['+filled'], 'lib/x': ['+x'] });
  expect((await s.changes()).arrived).toEqual(['moved']);
  await s.keep();
  expect((await s.commit()).paths).toEqual(['form', 'lib/x']);
  const again = s.call('changes.commit', { scope: { type: 'since', seq: 0 }, message: 'Again' });
  await expect(again).rejects.toThrow('already committed');
});

test("lines that the user has touched up stay in review through the agent's later edits", async () => {
  const s = await start({ root: scratchRepository({ a: lines(30) }) });
  const first = await s.does(
    edit('a', 'line 4\n', 'line 4\nfunction f() {\n  retrun;\n}\n'),
    write('new', 'one\ntwo\n'),
  );
  s.save('a', 'retrun', 'return');
  s.save('new', 'one\n', 'mine\none\n');
  expect((await s.changes()).files[1].hunks[0].newStart).toBe(2);
  await s.does(edit('a', 'line 28', 'f()'), edit('new', 'two', 'TWO'));
  expect((await s.changes()).files).toMatchObject([
    { parts: [{ standing: 'conflict' }, { standing: 'applied' }] },
    { change: 'added', parts: [{ standing: 'conflict', mixed: true }] },
  ]);
  const { files } = await s.call('rewind.preview', { seq: first });
  expect(files.map(({ effect }) => effect)).toEqual(['conflict', 'conflict']);
  await expect(s.revert()).rejects.toMatchObject({ code: 'changes.conflict' });
  await s.keep();
  expect(await s.call('changes.kept', { scope: session })).toMatchObject([{ edited: true }, { mixed: true }]);
  await s.commit();
  expect(git(s.root, 'diff').match(/^[-+] .*/gm)).toEqual(['-  retrun;', '+  return;']);
  expect(await shown(s)).toEqual({});
});

longTest("a mark belongs to one change, and the user's commits, resets and rewinds are followed", async () => {
  const s = await start({ root: scratchRepository({ a: lines(30), b: 'b\n' }) });
  const first = await s.does(edit('a', 'line 20\n', 'line 20\nlog()\n'));
  await s.keep();
  await s.does(edit('a', 'line 2\n', 'line 2\nlog()\n'));
  expect((await s.changes()).files[0].parts.map(({ kept }) => kept)).toEqual([false, true]);
  await expect(s.commit({ ids: [] })).rejects.toMatchObject({ code: 'changes.stale' });
  await s.commit();
  expect((await s.changes()).files[0].parts).toMatchObject([{ kept: false }]);

  git(s.root, 'commit', '-qam', 'Mine');
  expect([await s.changes(), await s.call('changes.count')]).toMatchObject([{ files: [], committed: ['a'] }, 0]);
  git(s.root, 'reset', '-q', 'HEAD~');
  expect(await shown(s)).toEqual({ a: ['+log()'] });
  git(s.root, 'add', 'a');
  await s.does(edit('a', 'line 2\nlog()', 'line 2\nlog(2)'));
  git(s.root, 'commit', '-qm', 'What was staged');
  expect(await shown(s)).toEqual({ a: ['-log()', '+log(2)'] });
  await s.keep();
  await s.commit();
  expect(git(s.root, 'status', '--short')).toBe('');

  await rewindFiles(s, first);
  expect([s.text('a'), await shown(s)]).toEqual([lines(30), {}]);
  s.save('b', 'b', 'not committed');
  await s.does(shell('echo b > b'));
  expect(await shown(s)).toEqual({ b: ['-not committed', '+b'] });
});

test('a turn is rewound around a reverted hunk that it shared, and a rename is one change', async () => {
  const s = await start({ files: { a: lines(30), old: lines(9) } });
  await s.does(edit('a', 'line 4', 'four'));
  const second = await s.does(edit('a', 'four', 'FOUR'), edit('a', 'line 28', 'late'));
  await s.revert({ ids: [(await s.changes()).files[0].parts[0].id] });
  const { files } = await s.call('rewind.preview', { seq: second });
  expect(files).toMatchObject([{ path: 'a', effect: 'change' }]);
  await s.does(shell('mv old between'), shell('mv between new; sed -i s/9/nine/ new'));
  await expect(s.revert({ shown: files })).rejects.toMatchObject({ code: 'changes.stale' });

  const [, renamed, ...others] = (await s.changes()).files;
  expect([renamed.movedFrom, changedLines(renamed), others]).toEqual(['old', ['-line 9', '+line nine'], []]);
  await s.revert({ paths: ['new'] });
  expect([fs.readdirSync(s.root), s.text('old')]).toEqual([['a', 'old'], lines(9)]);
  await rewindFiles(s, second);
  expect(s.text('a')).toBe(lines(30));
});

longTest(
  "hooks format what is committed, and neither add the user's lines nor leave their undoing staged",
  async () => {
    const root = scratchRepository({ a: lines(30), b: 'b\n', staged: '1\n', dirty: '1\n' });
    const s = await start({ root });
    await s.does(edit('a', 'line 4', 'ugly'), write('b', 'ugly\n'));
    writeFiles(root, { staged: '2\n', dirty: '2\n', untracked: 'x\n' });
    s.save('a', 'line 10', 'staged');
    git(root, 'add', 'a', 'staged');
    s.save('a', 'line 20', 'unstaged');
    const hook = (name, script) =>
      fs.writeFileSync(s.file(`.git/hooks/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    hook('pre-commit', 'sed -i s/ugly/pretty/ a b; echo ran >> stamp; git add -A');
    hook('commit-msg', 'echo "By $(basename "$(dirname "$0")")" >> "$1"');
    await s.keep();
    await s.commit();

    const added = (...args) => git(root, 'diff', ...args).match(/^\+(?!\+).*/gm);
    expect(added('HEAD~', 'HEAD')).toEqual(['+pretty', '+pretty', '+ran']);
    expect(added('--cached')).toEqual(['+staged', '+2']);
    expect(added()).toEqual(['+unstaged', '+2']);
    expect(git(root, 'log', '-1', '--format=%B').trim()).toBe('Change\nBy hooks');
    expect(await shown(s)).toEqual({});

    await s.does(write('c', 'c\n'));
    await s.keep();
    hook('pre-commit', 'unset GIT_INDEX_FILE; git commit -qnm Meanwhile');
    await expect(s.commit()).rejects.toMatchObject({ code: 'commit.overtaken' });
    expect([git(root, 'show', 'HEAD:staged').trim(), await shown(s)]).toEqual(['2', { c: ['+c'] }]);
  },
);

test('a comment that waits in the queue reaches the model with the numbers that its lines have by then', async () => {
  const s = await start({ files: { a: lines(9) }, mode: 'ask' });
  s.server.add(...edit('a', 'line 1\n', 'one\nand\nmore\n'), { text: 'Done.' }, { text: 'Noted.' });
  await s.send('Edit');
  await s.approval();
  await s.send('a:4-5\n> line 4\n> line 5\n\nToo long.');
  await s.decide({ verdict: 'allow' });
  await until(() => s.of('turn.ended').length === 2);
  expect(s.lastSent('user').at(-1)).toContain('a:6-7\n> line 4');
});

test('a comment follows its line, also among lines that read the same', () => {
  const file = (...texts) => texts.map((text, at) => ({ number: at + 1, text }));
  const comment = { from: 4, to: 4, code: ['}'], around: [{ number: 3, text: 'b {' }] };
  expect(shiftOf(comment, file('c {', '}', 'a {', '}', 'b {', '}'))).toBe(2);
  expect(shiftOf({ ...comment, removed: true }, file('b {'))).toBe(-2);
  expect(shiftOf(comment, [])).toBe(0);
});
