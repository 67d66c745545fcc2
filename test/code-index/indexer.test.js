import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { usualBounds } from '../../src/code-index/listing.ts';
import { until } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../support/scratch.js';
import { embeddingsServer, openIndex, shop } from './rig.js';

function rowsIn(file, table) {
  const database = new Database(file, { readonly: true });
  try {
    return database.prepare(`SELECT count(*) FROM ${table}`).pluck().get();
  } finally {
    database.close();
  }
}

test('words answer with no model and no repository, from the files as they are now', async () => {
  const index = openIndex(scratchFolder(shop));
  expect(await index.search('total price')).toMatchObject({
    by: 'words',
    hits: [{ path: 'src/cart.js', line: 1, endLine: 3, name: 'totalPrice', text: shop['src/cart.js'].trim() }],
    status: { files: 3, waiting: 0, embedded: 0, hasModel: false },
  });
  index.write({ 'src/cart.js': `\r\n\r\n${shop['src/cart.js'].replaceAll('\n', '\r\n')}`, 'src2/price.md': 'Price' });
  const { hits } = await index.search('price', { within: 'src' });
  expect(hits).toMatchObject([{ line: 3, endLine: 5, text: shop['src/cart.js'].trim() }]);
});

test('it holds no secret, ignored, denied, binary, huge, minified or lock file, and follows no link', async () => {
  const outside = scratchFolder({ 'notes.txt': 'quokka' });
  const root = scratchRepository({
    'plain.txt': 'wombat',
    '.gitignore': 'ignored.txt',
    'ignored.txt': 'quokka',
    '.env': 'A=quokka',
    'denied/quokka.txt': 'quokka',
    'binary.txt': 'quokka\0',
    'huge.txt': 'quokka\n'.repeat(100_000),
    'packed.js': 'quokka();'.repeat(500),
    'package-lock.json': '"quokka"',
    'node_modules/one/index.js': 'quokka',
  });
  fs.symlinkSync(outside, path.join(root, 'linked'));
  fs.symlinkSync(path.join(outside, 'notes.txt'), path.join(root, 'linked.txt'));
  const index = openIndex(root);
  index.setup.deny = ['read(denied)'];
  expect(await index.paths('quokka wombat')).toEqual(['plain.txt']);
  expect([index.holds('wombat'), index.holds('quokka')]).toEqual([true, false]);
});

test('it leaves out what git ignores, also where ripgrep reads the rules otherwise', async () => {
  const root = scratchRepository({ 'plain.txt': 'quokka', 'tracked.txt': 'quokka' });
  const inner = ['inner/kept.txt', ':(odd).txt', 'scratch/opened.txt'];
  const ignored = ['latin/a.txt', 'class/a.txt', '{{x}}/a.txt', 'undone/a.txt', 'local/a.txt', 'inner/own/a.txt'];
  writeFiles(root, {
    ...Object.fromEntries([...inner, ...ignored].map((name) => [name, 'quokka'])),
    '.gitignore': 'tracked.txt\n{{x}}\nscratch\n',
    'latin/.gitignore': Buffer.from('# données\na.txt\n', 'latin1'),
    'class/.gitignore': '[[:alpha:]].txt',
    'undone/.gitignore': 'a.txt',
    'undone/.ignore': '!a.txt',
  });
  const excludes = path.join(scratchFolder({ 'my rules': 'local', 'inner rules': 'own' }), 'my rules');
  git(root, 'config', 'core.excludesFile', excludes);
  git(root, 'init', '-q', 'inner');
  git(path.join(root, 'inner'), 'config', 'core.excludesFile', excludes.replace('my rules', 'inner rules'));
  expect((await openIndex(root).paths('quokka')).sort()).toEqual([':(odd).txt', 'inner/kept.txt', 'plain.txt']);
  expect(await openIndex(path.join(root, 'scratch')).paths('quokka')).toEqual(['opened.txt']);
  expect(await openIndex(path.join(root, 'latin')).paths('quokka')).toEqual([]);
});

test('UTF-16 is read like any text, and its secrets are kept like any', async () => {
  const wide = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const index = openIndex(
    scratchFolder({
      'little.ps1': wide('\r\nFeed-Café "wombat-wombat-wombat-1"\r\n'),
      'big.sql': wide('\n\nselect café').swap16(),
      '.env': wide('API_KEY=wombat-wombat-wombat-1\r\n'),
      'prod.env': wide('CAFÉ=quokka\r\n'),
    }),
  );
  expect((await index.search('café')).hits.toSorted((a, b) => a.line - b.line)).toMatchObject([
    { path: 'little.ps1', line: 2, text: 'Feed-Café "[secret hidden by Sightline]"' },
    { path: 'big.sql', line: 3, text: 'select café' },
  ]);
  expect([index.holds('wombat'), index.holds('quokka')]).toEqual([false, false]);
});

test('a rule that is added while an endpoint embeds holds from the next request', async () => {
  const server = await embeddingsServer();
  const files = Array.from({ length: 70 }, (_, number) => [`private/${number}.txt`, `quokka ${number}`]);
  const index = openIndex(scratchFolder(Object.fromEntries(files)), { server });
  const sent = () => server.texts.filter((text) => text.includes('quokka')).length;
  // The server reads this at each request.
  Object.defineProperty(server, 'hold', {
    get() {
      if (server.requests.at(-1).body.input.length > 1) index.setup.deny = ['read(private)'];
      return undefined;
    },
  });
  expect(await index.build()).toMatchObject({ files: 0 });
  expect(sent()).toBe(32);
});

test('a file that is deleted, or becomes ignored, denied or secret, is erased with its vectors', async () => {
  const animals = { 'a.txt': 'quokka', 'b.txt': 'wombat', 'c.txt': 'numbat', 'd.pem': 'dunnart' };
  const index = openIndex(scratchRepository(animals), { server: await embeddingsServer() });
  await index.build();
  index.write({ 'a.txt': 'quokka twice' });
  await index.build();
  expect(rowsIn(index.file, 'vectors')).toBe(5);
  const erases = async (word, change) => {
    expect(index.holds(word)).toBe(true);
    change();
    await index.build();
    expect(index.holds(word)).toBe(false);
  };
  await erases('quokka', () => index.remove('a.txt'));
  expect(rowsIn(index.file, 'vectors')).toBe(3);
  await erases('wombat', () => index.write({ '.gitignore': '.gitignore\nb.txt' }));
  await erases('numbat', () => (index.setup.deny = ['read(c.*)']));
  await erases('dunnart', () => index.write({ 'd.pem': '-----BEGIN PRIVATE KEY-----\ndunnart' }));
  expect(rowsIn(index.file, 'vectors')).toBe(0);
});

test('secret values are neither stored nor sent, and one that is learnt later is erased', async () => {
  const server = await embeddingsServer();
  const config = [
    'const known = "quokka-quokka-quokka-1";',
    'const own = "numbat-numbat-numbat";',
    'const password = "dunnart-dunnart-77";',
    'const url = "postgres://app:bandicoot-2024@db/app";',
    'connect("zq7xk2mv9pw4rt8yb3");',
    'const later = "wombat-wombat-wombat-2";',
    'const token = readTokenFromKeychain;',
  ].join('\n');
  const index = openIndex(scratchFolder({ 'config.js': config, '.env': 'API_KEY=quokka-quokka-quokka-1' }), { server });
  index.setup.values = ['numbat-numbat-numbat'];
  await index.build();
  for (const word of ['quokka', 'numbat', 'dunnart', 'bandicoot', 'zq7']) {
    expect(index.holds(word), word).toBe(false);
    expect(server.texts.join()).not.toContain(word);
  }
  expect(server.texts.join()).toContain('Keychain');
  expect(index.holds('wombat')).toBe(true);
  index.write({ '.env.local': 'SECRET=wombat-wombat-wombat-2' });
  const [hit] = (await index.search('later')).hits;
  expect(hit.text).toContain('const later = "[secret hidden by Sightline]"');
  expect(hit.text).not.toMatch(/quokka|numbat/);
  await index.build();
  expect(index.holds('wombat')).toBe(false);
});

test('nothing is embedded twice across edits, branches and worktrees, and each worktree sees its own files', async () => {
  const server = await embeddingsServer();
  const root = scratchRepository(shop);
  const index = openIndex(root, { server });
  expect(await index.build()).toMatchObject({ chunks: 3, embedded: 3, working: undefined });
  expect(await index.search('automobile')).toMatchObject({ by: 'meaning', hits: { 0: { path: 'src/garage.js' } } });
  server.texts.length = 0;

  git(root, 'checkout', '-qb', 'other');
  index.write({ 'src/cart.js': `\n${shop['src/cart.js']}` });
  index.remove('lib');
  git(root, 'commit', '-qam', 'Change');
  expect(await index.build()).toMatchObject({ files: 2, embedded: 2 });
  git(root, 'checkout', '-q', 'main');
  expect(await index.build()).toMatchObject({ files: 3, embedded: 3 });

  const folder = path.join(scratchFolder(), 'tree');
  git(root, 'worktree', 'add', '-q', folder, 'other');
  const tree = index.at(folder);
  tree.write({ 'own.txt': 'quokka' });
  await tree.build();
  expect(server.texts).toEqual([expect.stringContaining('quokka')]);
  expect((await tree.paths('quokka newsletter')).sort()).toEqual(['own.txt', 'src/cart.js', 'src/garage.js']);
  expect((await index.paths('quokka newsletter')).sort()).toEqual(Object.keys(shop).sort());
  expect(openIndex(folder, { home: index.home }).file).toBe(index.file);

  git(root, 'worktree', 'remove', '--force', folder);
  index.indexer.close();
  await index.build();
  expect(index.holds('quokka')).toBe(false);
});

test('a new deny rule holds for a worktree that is not in use, though it names the project’s own file', async () => {
  const root = scratchRepository({ ...shop, 'pay.txt': 'quokka' });
  const folder = path.join(scratchFolder(), 'tree');
  git(root, 'worktree', 'add', '-q', folder);
  const index = openIndex(root);
  await index.at(folder).build();
  index.indexer.close();
  index.setup.deny = [`read(${root}/pay.txt)`];
  await index.build();
  expect(index.holds('quokka')).toBe(false);
  expect(await index.at(folder).paths('quokka price')).toEqual(['src/cart.js']);
});

test('a search in a subfolder or a submodule, whose guards differ, costs the project no vectors', async () => {
  const server = await embeddingsServer();
  const root = scratchRepository({ ...shop, 'src/.env': 'PORT=1' });
  git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', scratchRepository({ '.env': 'A=1' }), 'part');
  const index = openIndex(root, { server });
  const { embedded } = await index.build();
  for (const folder of ['src', 'part']) {
    await openIndex(path.join(root, folder), { home: index.home }).build();
    expect(rowsIn(index.file, 'vectors'), folder).toBe(embedded);
  }
});

test('words answer while the endpoint is down and say so, and another model starts the vectors again', async () => {
  const server = await embeddingsServer();
  const index = openIndex(scratchFolder(shop), { server });
  await index.build();
  server.fault = { status: 401 };
  expect(await index.search('price')).toMatchObject({
    by: 'words',
    hits: [{ path: 'src/cart.js' }],
    status: { modelProblem: expect.stringContaining('refused the key') },
  });
  server.fault = undefined;
  index.choose({ embeddings: { ...server.settings.embeddings, model: 'toy-2' } });
  expect(await index.status()).toMatchObject({ embedded: 0, modelProblem: undefined });
  expect(await index.build()).toMatchObject({ embedded: 3 });
  expect(server.requests.at(-1).body).toMatchObject({ model: 'toy-2', input: { length: 3 } });
  expect(rowsIn(index.file, 'vectors')).toBe(3);
});

test.each([
  ['not a database', (file) => fs.writeFileSync(file, 'rubbish'.repeat(1000))],
  ['damaged inside', (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(7, 12_288))],
  ['newer', (file) => new Database(file).exec('PRAGMA user_version = 999999').close()],
])('a file that is %s is made again', async (_, spoil) => {
  const index = openIndex(scratchFolder(shop));
  await index.build();
  index.indexer.close();
  spoil(index.file);
  expect(await index.paths('price')).toEqual(['src/cart.js']);
});

test('a tree past the bound keeps the files nearest its top, a home folder none, and both say so', async () => {
  const index = openIndex(scratchFolder({ ...shop, 'top.txt': 'price' }), { bounds: { ...usualBounds, mostFiles: 2 } });
  expect(await index.search('price')).toMatchObject({
    hits: [{ path: 'top.txt' }],
    status: { files: 2, bounded: expect.stringContaining('stops at 2 files') },
  });
  const home = openIndex(writeFiles(os.homedir(), { 'diary.txt': 'price' }));
  expect(await home.search('price')).toMatchObject({ hits: [], status: { bounded: expect.stringContaining('home') } });
});

test('an index that has long been unused is deleted when another is opened', async () => {
  const old = openIndex(scratchFolder(shop));
  await old.build();
  old.indexer.close();
  fs.utimesSync(old.file, 1, 1);
  await openIndex(scratchFolder(shop), { home: old.home }).build();
  expect(fs.existsSync(old.file)).toBe(false);
});

longTest('the watcher indexes and erases with no search, in new nested folders too', async () => {
  const index = openIndex(scratchFolder(shop));
  await index.build();
  index.write({ 'new/deep/er/a.txt': 'quokka' });
  await until(() => index.holds('quokka'));
  index.write({ 'new/deep/er/a.txt': 'wombat' });
  await until(() => index.holds('wombat'));
  index.remove('new');
  await until(() => !index.holds('wombat') && !index.holds('quokka'));
});

longTest('a word hit that is not embedded yet still beats what only is embedded', async () => {
  const server = await embeddingsServer();
  const index = openIndex(scratchFolder(shop), { server });
  await index.build();
  const { promise, resolve } = Promise.withResolvers();
  server.hold = promise;
  const asked = server.requests.length;
  index.write({ 'src/zoo.js': 'export function feedQuokka() {}' });
  await until(() => server.requests.length > asked);
  server.hold = undefined;
  expect(await index.search('feed the quokka')).toMatchObject({
    by: 'meaning',
    hits: { 0: { path: 'src/zoo.js' } },
    status: { working: 'meaning', chunks: 4, embedded: 3 },
  });
  resolve();
});

longTest('nothing of an erased file is left in a large index', async () => {
  const wordOf = (number) => `zq${[...`${number}`.padStart(4, '0')].map((digit) => 'bcdfghjkmp'[digit]).join('')}qz`;
  const numbers = Array.from({ length: 1500 }, (_, number) => number);
  const files = numbers.map((number) => [`${number % 2}/${number}.txt`, `${wordOf(number)} common words\n`]);
  const index = openIndex(scratchFolder(Object.fromEntries(files)));
  await index.build();
  index.remove('1');
  expect(await index.build()).toMatchObject({ files: 750 });
  const bytes = Buffer.concat(['', '-wal'].map((suffix) => fs.readFileSync(index.file + suffix)));
  expect(numbers.filter((number) => bytes.includes(wordOf(number)) !== (number % 2 === 0))).toEqual([]);
});

longTest(
  'among thousands of files, where only a shortlist is scored, words and meaning still find theirs',
  async () => {
    const topics = ['picture', 'login', 'retry', 'delete'];
    const notes = Array.from({ length: 8500 }, (_, i) => [
      `${i % 10}/${i}.txt`,
      `common ${topics[i % 4]} ${topics[i % 3]}`,
    ]);
    const index = openIndex(scratchFolder({ ...shop, ...Object.fromEntries(notes) }), {
      server: await embeddingsServer(),
    });
    await index.build();
    expect((await index.paths('automobile'))[0]).toBe('src/garage.js');
    index.choose({});
    expect((await index.paths('common newsletter picture'))[0]).toBe('lib/mail.py');
    expect(await index.paths('common')).toHaveLength(10);
  },
);
