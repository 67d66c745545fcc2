import fs from 'node:fs';
import { expect, test } from 'vitest';
import { longTest } from '../../support/length.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { changedLines, edit, lines, session, shell, start, write } from './rig.js';

const twoEdits = [edit('a', 'line 4', 'four'), edit('a', 'line 28', 'twenty-eight')];

test("the user's edits between turns are not shown, and ids and kept marks last", async () => {
  const s = await start({ files: { a: lines(30) } });
  const first = await s.does(twoEdits[0]);
  const [{ id }] = (await s.changes()).files[0].parts;
  await s.keep({ ids: [id] });
  s.save('a', 'line 1\n', 'mine\nline 1\n');
  writeFiles(s.root, { own: 'x' });
  await s.does(twoEdits[1], shell('touch made'));
  await s.restart();

  const { files } = await s.changes();
  expect(files).toMatchObject([
    { path: 'a', by: 'tool', parts: [{ id, kept: true }, { kept: false }] },
    { path: 'made', by: 'command', whole: true },
  ]);
  expect(changedLines(files[0])).toEqual(['-line 4', '+four', '-line 28', '+twenty-eight']);
  expect(changedLines((await s.changes({ type: 'turn', seq: first })).files[0])).toEqual(['-line 4', '+four']);
  expect(changedLines((await s.changes({ type: 'turn' })).files[0])).toEqual(['-line 28', '+twenty-eight']);
});

test.each([
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['Latin-1 with no last newline', (text) => Buffer.from(`${text}café`, 'latin1')],
])('one hunk is reverted around a later edit, in %s', async (_, encode) => {
  const s = await start({ files: { a: encode(lines(30)) } });
  await s.does(...twoEdits);
  const mine = lines(30).replace('line 3\n', 'mine\n').replace('line 28', 'twenty-eight');
  writeFiles(s.root, { a: encode(mine.replace('line 4', 'four')) });
  const [first, second] = (await s.changes()).files[0].parts;
  await s.revert({ ids: [first.id], confirmed: false });
  expect(fs.readFileSync(s.file('a'))).toEqual(encode(mine));
  expect((await s.changes()).files[0].parts).toEqual([second]);
  await expect(s.revert({ ids: [first.id] })).rejects.toMatchObject({ code: 'changes.stale' });
});

test('a true conflict is flagged and refused, and nothing is written', async () => {
  const s = await start({ files: { a: lines(30) } });
  await s.does(...twoEdits, write('b', 'b\n'));
  s.save('a', 'four', 'mine');
  expect((await s.changes()).files[0].parts).toMatchObject([{ standing: 'conflict' }, { standing: 'applied' }]);
  await expect(s.revert()).rejects.toMatchObject({ code: 'changes.conflict' });
  expect(s.text('b')).toBe('b\n');
  expect(await s.revert({ partial: true })).toMatchObject({ paths: ['b'], skipped: ['a'] });
});

test('a revert does not write through a folder that has become a link', async () => {
  const s = await start({ files: { 'd/a': 'a' } });
  await s.does(shell('rm -r d'));
  const elsewhere = scratchFolder();
  fs.symlinkSync(elsewhere, s.file('d'));
  await expect(s.revert()).rejects.toMatchObject({ code: 'changes.unwritten' });
  expect(fs.readdirSync(elsewhere)).toEqual([]);
});

test('the model is told once of a revert, also after a restart', async () => {
  const s = await start({ files: { a: lines(30) } });
  await s.does(twoEdits[0]);
  await s.revert();
  await s.restart();
  await s.does();
  await s.restart();
  await s.does();
  expect(
    s
      .lastSent()
      .join()
      .match(/- a: some or all of your changes were reverted/g),
  ).toHaveLength(1);
});

longTest('a commit holds only the kept hunks, and other work stays staged or unstaged', async () => {
  const root = scratchRepository({ a: lines(30), staged: '1\n', gone: 'x\n', '.gitignore': '*.log\n' });
  writeFiles(root, { a: lines(30).replace('line 10', 'staged'), staged: '2\n' });
  git(root, 'add', '-A');
  const s = await start({ root, server: { title: { text: 'Spell out four' } } });
  s.save('a', 'line 20', 'unstaged');
  await s.does(...twoEdits, write('new', 'n\n'), write('x.log', 'x\n'), shell('rm gone'));
  await expect(s.commit({ ids: [] })).rejects.toMatchObject({ code: 'commit.empty' });
  await s.keep({ ids: [(await s.changes()).files[0].parts[0].id] });
  await s.keep({ paths: ['new', 'gone', 'x.log'] });
  expect(await s.call('changes.draftMessage', { scope: session })).toEqual({ message: 'Spell out four' });
  expect(await s.commit()).toMatchObject({ paths: ['a', 'gone', 'new'], leftOut: ['x.log'] });

  const added = (...args) => git(root, 'diff', ...args).match(/^\+(?!\+).*/gm);
  expect(added('HEAD~', 'HEAD')).toEqual(['+four', '+n']);
  expect(added('--cached')).toEqual(['+staged', '+2']);
  expect(added()).toEqual(['+unstaged', '+twenty-eight']);
  expect(git(root, 'log', '-1', '--format=%an %s')).toBe('Test Change\n');

  await s.does(write('new', 'again\n'));
  await s.keep({ paths: ['new'] });
  await s.commit();
  expect(added('HEAD~', 'HEAD')).toEqual(['+again']);
});

test("a hook's refusal is shown, line-ending settings apply, and a failed draft has a fallback", async () => {
  const root = scratchRepository({ '.gitattributes': 'a text eol=crlf\n', a: lines(30).replaceAll('\n', '\r\n') });
  const s = await start({ root, server: { title: { fault: { status: 401 } } } });
  await s.does(twoEdits[1]);
  await s.keep();
  const draft = await s.call('changes.draftMessage', { scope: session });
  expect(draft).toEqual({ message: 'Update a', problem: expect.any(String) });
  fs.writeFileSync(s.file('.git/hooks/pre-commit'), '#!/bin/sh\necho lint failed; exit 1\n', { mode: 0o755 });
  await expect(s.commit()).rejects.toThrow('lint failed');
  expect(git(root, 'status', '--short')).toBe(' M a\n');
  fs.rmSync(s.file('.git/hooks/pre-commit'));
  await s.commit();
  expect(git(root, 'show', 'HEAD:a')).toBe(lines(30).replace('line 28', 'twenty-eight'));
  expect(git(root, 'status', '--short')).toBe('');
});

test('the viewer reads only text of the project that is no secret', async () => {
  const s = await start({ files: { a: 'text', '.env': 'A=b', binary: '\0', long: 'x'.repeat(1_000_001) } });
  fs.symlinkSync(`${scratchFolder({ b: 'b' })}/b`, s.file('link'));
  expect(await s.call('file.read', { path: 'a' })).toEqual({ text: 'text', truncated: false });
  expect((await s.call('file.read', { path: 'long' })).truncated).toBe(true);
  for (const path of ['.env', 'binary', 'link', '../x', 'missing', '.']) {
    await expect(s.call('file.read', { path })).rejects.toMatchObject({ code: 'file.refused' });
  }
});
