import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Engine } from '../../../src/engine/engine.ts';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';

function open(root) {
  const engine = new Engine(scratchFolder({}, 'data'));
  onTestFinished(() => engine.close());
  const { call } = engine.connect({ root });
  const grep = async (query, options) => {
    const { files } = await call('files.grep', { query, ...options });
    const marked = ({ text, spans }) =>
      spans.reduceRight((rest, [from, to]) => `${rest.slice(0, from)}«${rest.slice(from, to)}»${rest.slice(to)}`, text);
    return files.flatMap(({ path, lines }) => lines.map((found) => `${path}:${found.line} ${marked(found)}`));
  };
  return { call, grep, marks: async () => Object.fromEntries((await call('files.marks', {})).marks) };
}

test('a folder is listed in order, and no link leads out of the project', async () => {
  const root = scratchFolder({ 'a10.txt': '', 'a2.txt': '', 'Z/x': '', '~/y': '', '.ssh/id': '' });
  const outside = scratchFolder({ private: 'needle' });
  fs.symlinkSync(outside, path.join(root, 'out'));
  fs.symlinkSync('Z', path.join(root, 'in'));
  const { call, grep, marks } = open(root);
  const folders = ['', 'in', '~', 'out', '..', outside, '.ssh', 'gone', 'a2.txt'];
  const listed = Object.fromEntries(await call('files.list', { folders }));
  const names = (folder) => listed[folder].entries.map(({ name, isFolder }) => name + (isFolder ? '/' : ''));
  expect(names('')).toEqual(['.ssh/', '~/', 'in/', 'Z/', 'a2.txt', 'a10.txt', 'out']);
  expect([names('in'), names('~')]).toEqual([['x'], ['y']]);
  for (const folder of ['out', '..', outside, '.ssh'])
    expect(listed[folder]).toEqual({ entries: [], problem: expect.any(String) });
  expect(Object.keys(listed)).toEqual(folders.slice(0, -2));
  expect(await grep('needle')).toEqual([]);
  expect(await marks()).toEqual({});

  const stamp = (name) => call('files.stamp', { paths: [name] });
  expect(await stamp('out/private')).toBe(await stamp('gone'));
  const before = await stamp('a2.txt');
  writeFiles(root, { 'a2.txt': 'saved' });
  expect(await stamp('a2.txt')).not.toBe(before);
});

test('git’s marks, also for a project below the top of its repository', async () => {
  const root = scratchRepository({
    '.gitignore': '*.log\nbuild/',
    'app/both': '0',
    'app/é "b"': '',
    old: 'old',
    gone: '',
  });
  git(root, 'switch', '-qc', 'other');
  writeFiles(root, { 'app/both': '1' });
  git(root, 'commit', '-qam', 'One');
  git(root, 'switch', '-q', 'main');
  writeFiles(root, { 'app/both': '2' });
  git(root, 'commit', '-qam', 'Two');
  expect(() => git(root, 'merge', '-q', 'other')).toThrow();
  writeFiles(root, { 'app/é "b"': 'x', added: 'new', 'new/deep/a': '', 'new/a.log': '', 'build/out/a': '' });
  git(root, 'add', 'added');
  git(root, 'mv', 'old', 'moved');
  fs.rmSync(path.join(root, 'gone'));
  expect(await open(root).marks()).toEqual({
    'app/both': 'conflict',
    'app/é "b"': 'modified',
    added: 'added',
    moved: 'renamed',
    gone: 'deleted',
    new: 'untracked',
    'new/a.log': 'ignored',
    build: 'ignored',
  });
  expect(await open(path.join(root, 'app')).marks()).toEqual({ both: 'conflict', 'é "b"': 'modified' });
  expect(await open(path.join(root, 'new/deep')).marks()).toEqual({ '': 'untracked' });
});

test('reading the marks leaves the index alone, and runs nothing that the repository names', async () => {
  const root = scratchRepository({ '.gitattributes': 'a filter=own\nb filter=lfs', a: '1', b: '1', same: '1' });
  const touch = `touch ${root}/.git/ran`;
  const settings = `[core]\nfsmonitor = ${touch}\n[filter "own"]\nclean = ${touch}\n[filter "lfs"]\nclean = git-lfs x || ${touch}\n`;
  fs.appendFileSync(path.join(root, '.git/config'), settings);
  writeFiles(root, { a: '2', b: '2', same: '1' });
  const index = () => fs.statSync(path.join(root, '.git/index')).ino;
  const before = index();
  const { marks } = open(root);
  expect(await marks()).toEqual({ a: 'modified', b: 'modified' });
  expect([index(), fs.existsSync(path.join(root, '.git/ran'))]).toEqual([before, false]);
  writeFiles(root, { '.git/index': 'damaged' });
  await expect(marks()).rejects.toThrow(/not marked: .*index/);
});

test('a search takes its options, and its query stays text', async () => {
  const { grep } = open(
    scratchFolder({
      'src/a.ts': '\ufeff  é😀 Cart carts\r\n--files $(x) a.c\r\n',
      'src/deep/b.test.ts': 'cart',
      'wide.txt': Buffer.from('\ufeffé cart\n', 'utf16le'),
      'latin.txt': Buffer.from('\xe9\xe9 cart', 'latin1'),
      'long.js': `${'x'.repeat(5000)} cart`,
      binary: '\0cart',
    }),
  );
  expect(await grep('cart')).toEqual([
    'latin.txt:1 \ufffd\ufffd «cart»',
    `long.js:1 …${'x'.repeat(15)} «cart»`,
    'src/a.ts:1 é😀 «Cart» «cart»s',
    'src/deep/b.test.ts:1 «cart»',
    'wide.txt:1 é «cart»',
  ]);
  expect(await grep('cart', { wholeWord: true, glob: 'src, !*.test.ts' })).toEqual(['src/a.ts:1 é😀 «Cart» carts']);
  expect(await grep('cart', { matchCase: true, glob: '*.{ts,md},!deep' })).toEqual(['src/a.ts:1 é😀 Cart «cart»s']);
  expect(await grep('--files $(x)')).toEqual(['src/a.ts:2 «--files $(x)» a.c']);
  expect(await grep('c.rt')).toEqual([]);
  expect(await grep('c.rts$', { regex: true })).toEqual(['src/a.ts:1 é😀 Cart «carts»']);
  await expect(grep('(cart', { regex: true })).rejects.toThrow('cannot be used: unclosed group');
});

test('no search tells anything of a secret', async () => {
  const key = 'sk1a2b3c4d5e6f7g8h9i0jklm';
  const { grep } = open(scratchFolder({ '.env': `TOKEN=${key}`, 'a.js': `token = "${key}";` }));
  expect(await grep('token')).toEqual(['a.js:1 «token» = "[secret hidden by Sightline]";']);
  for (const guess of ['sk1a', '= "s', key]) expect(await grep(guess)).toEqual([]);
  expect(await grep('token(?= = "sk1)', { regex: true })).toEqual([]);
});

test('a search is bounded, and the next one ends it', async () => {
  const { call } = open(scratchFolder({ many: 'a\n'.repeat(2001) }));
  const [older, newer] = await Promise.all([call('files.grep', { query: 'a' }), call('files.grep', { query: 'A' })]);
  expect(older).toEqual({ files: [], stopped: 'replaced' });
  expect([newer.files[0].lines.length, newer.stopped]).toEqual([2000, 'many']);
});

test('quick-open offers the recent files first, while they exist and fit', async () => {
  const { call } = open(scratchFolder({ 'cart.ts': '', 'src/shop/cart.test.ts': '', 'src/back/forward/list.ts': '' }));
  const recent = ['gone/cart.ts', 'src/back/forward/list.ts', 'src/shop/cart.test.ts'];
  expect(await call('files.search', { query: '', recent })).toEqual([...recent.slice(1), 'cart.ts']);
  expect(await call('files.search', { query: 'cart', recent })).toEqual([recent[2], 'cart.ts', recent[1]]);
});

test('a session in a worktree is shown its own files', async () => {
  const { call, grep, marks } = open(scratchRepository({ a: 'shared' }));
  const { id: sessionId } = await call('worktree.start', { config: { mode: 'ask' }, title: 'Apart' });
  const { state } = await call('session.subscribe', { sessionId });
  writeFiles(state.worktree.folder, { own: 'needle' });
  expect((await call('files.marks', { sessionId })).marks).toEqual([['own', 'untracked']]);
  expect(await call('files.list', { sessionId, folders: [''] })).toEqual([
    ['', { entries: [{ name: 'a' }, { name: 'own' }] }],
  ]);
  expect(await call('files.search', { sessionId, query: 'own' })).toEqual(['own']);
  expect(await grep('needle', { sessionId })).toEqual(['own:1 «needle»']);
  expect([await grep('needle'), await marks()]).toEqual([[], {}]);
});
