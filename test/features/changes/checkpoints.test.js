import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tryLock } from '../../../src/ledger/file-lock.ts';
import { CheckpointStore } from '../../../src/workspace/checkpoints/store.ts';
import { until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';
import { edit, session, shell, start, treeOf, write } from './rig.js';

function openStore(root, home, rest) {
  const store = new CheckpointStore({
    root,
    home,
    isSecret: () => false,
    tryLock: (name) => tryLock(home, name),
    ...rest,
  });
  onTestFinished(() => store.close());
  return store;
}

test("a command's deletion is listed, needs confirming, and is undone and redone in a plain folder", async () => {
  const odd = ['-rf', 'a b/"q"\n.txt', ':(glob)*', 'ünï/€.txt', 'back\\slash', 'git~1'];
  const s = await start({ files: Object.fromEntries([...odd, 'private', 'other'].map((name) => [name, name])) });
  fs.chmodSync(s.file('private'), 0o600);
  fs.symlinkSync('nowhere', s.file('link'));
  const [before, { mtimeMs }] = [treeOf(s.root), fs.statSync(s.file('other'))];
  await s.does(shell(`rm -r ./-rf 'a b' ':(glob)*' ünï back* git~1 private link`));
  expect(s.changed()).toEqual([[...odd, 'private', 'link'].sort()]);

  const scope = { type: 'call', callId: s.of('files.changed')[0].callId };
  await expect(s.revert({ scope, confirmed: false })).rejects.toMatchObject({ code: 'changes.unconfirmed' });
  const { seq } = await s.revert({ scope });
  expect(treeOf(s.root)).toEqual(before);
  await s.call('changes.redo', { seq });
  expect(fs.readdirSync(s.root)).toEqual(['other']);
  expect(fs.statSync(s.file('other')).mtimeMs).toBe(mtimeMs);
});

test('nested repositories are covered byte for byte, and no .git is touched', async () => {
  const root = scratchRepository({ '.gitattributes': '* text eol=lf ident filter=x\n', 'a.txt': 'a\r\n$Id: x $\n' });
  git(root, 'config', 'filter.x.clean', 'false');
  for (const folder of ['inner', 'inner/deep']) git(writeFiles(path.join(root, folder), { f: 'f\r\n' }), 'init', '-q');
  writeFiles(root, { 'module/.git': 'gitdir: ../inner/.git\n', 'module/m': 'm' });
  const before = treeOf(root);
  const s = await start({ root });
  await s.does(shell('rm a.txt inner/f module/m; echo x > inner/deep/f'));
  expect(s.changed()).toEqual([['a.txt', 'inner/deep/f', 'inner/f', 'module/m']]);
  await s.revert();
  expect(treeOf(root)).toEqual(before);
});

test("ignored, large and secret files are left out, but a file tool's write to an ignored file is not", async () => {
  const secret = 'sk-0123456789abcdefghijklmnop';
  const files = {
    '.gitignore': '*.log\n',
    'a.log': 'a\n',
    'b.log': 'b\n',
    '.env': `KEY=${secret}\n`,
    copy: `${secret}\n`,
  };
  const s = await start({ files: { ...files, big: Buffer.alloc(9 << 20) } });
  await s.does(edit('a.log', 'a', 'A'), shell('echo x > c.log; echo small > big; echo more >> copy'));
  const changes = await s.changes();
  expect(changes).toMatchObject({ files: [{ path: 'a.log', by: 'tool' }, { path: 'copy' }], uncovered: ['big'] });
  expect(JSON.stringify(changes)).not.toContain(secret);
  const [shadow] = fs.readdirSync(path.join(s.home, 'checkpoints'));
  const stored = git(path.join(s.home, 'checkpoints', shadow), 'cat-file', '--batch-all-objects', '--batch');
  expect(stored).not.toContain('KEY=');

  await s.does(shell('rm .gitignore'));
  await s.revert();
  expect(['a.log', 'b.log', 'big', '.gitignore'].map(s.text)).toEqual(['a\n', 'b\n', 'small\n', '*.log\n']);
});

test('a save made during an approval is what undo brings back', async () => {
  const s = await start({ files: { a: 'old\n', b: 'b\n' }, mode: 'ask' });
  const turn = s.does(shell('rm a'));
  await s.approval();
  writeFiles(s.root, { a: 'new\n', b: 'mine\n' });
  await s.decide({ verdict: 'allow' });
  await turn;
  expect(s.changed()).toEqual([['a']]);
  await s.revert();
  expect(['a', 'b'].map(s.text)).toEqual(['new\n', 'mine\n']);
});

longTest('what a command changes after its call has returned is listed under that call', async () => {
  const s = await start({ files: { '.gitignore': 'go\n' } });
  await s.does(shell('until [ -e go ]; do sleep 0.05; done; echo x > late', { wait_seconds: 1 }));
  writeFiles(s.root, { go: '' });
  const event = await until(() => s.of('files.changed')[0]);
  expect(event).toMatchObject({ callId: s.of('tool.called')[0].callId, files: [{ path: 'late' }] });
});

longTest('a failed snapshot is shown once and disables only its own undo', async () => {
  const s = await start({ files: { a: '1\n' } });
  await s.does(shell('echo 2 > a'));
  const { PATH } = process.env;
  process.env.PATH = scratchFolder();
  onTestFinished(() => void Object.assign(process.env, { PATH }));
  await s.restart();
  await s.does(shell('echo 3 > a'), shell('echo 4 > a'));
  process.env.PATH = PATH;
  await s.restart();
  expect(s.of('notice').filter(({ text }) => text.includes('git is not installed'))).toHaveLength(1);
  const scope = { type: 'call', callId: s.of('checkpoint.failed')[0].callId };
  await expect(s.revert({ scope })).rejects.toMatchObject({ code: 'checkpoint.failed' });
  await expect(s.revert()).rejects.toMatchObject({ code: 'checkpoint.failed' });
  expect((await s.changes()).failed).toHaveLength(2);
});

test('a home folder is not scanned', async () => {
  await expect(openStore(os.homedir(), scratchFolder()).snapshot()).rejects.toThrow('home folder');
});

test('two stores share a project, and what a killed one left is no obstacle', async () => {
  const [root, home] = [scratchFolder({ a: '1' }), scratchFolder()];
  const stores = [openStore(root, home), openStore(root, home)];
  await Promise.all(stores.map((store) => store.snapshot()));
  writeFiles(root, { a: '2' });
  for (const store of stores) expect((await store.changes()).files).toMatchObject([{ path: 'a' }]);
  await stores[0].close();
  const [shadow] = fs.readdirSync(path.join(home, 'checkpoints'));
  writeFiles(path.join(home, 'checkpoints', shadow), { 'index-0.lock': '', 'index-0': 'torn' });
  const next = openStore(root, home);
  await next.snapshot();
  writeFiles(root, { b: '' });
  expect((await next.changes()).files).toMatchObject([{ path: 'b' }]);
});

test('over the cap, the oldest session loses its checkpoints', async () => {
  const root = scratchFolder();
  const store = openStore(root, scratchFolder(), { mostBytes: 100_000 });
  const kept = {};
  for (const [name, size] of Object.entries({ old: 65_000, recent: 40_000 })) {
    kept[name] = await store.put({ mode: 0o100644, bytes: Buffer.from(crypto.getRandomValues(new Uint8Array(size))) });
    await store.claim(name, [{ path: name, after: kept[name] }]);
  }
  await store.snapshot();
  await expect(store.read([kept.old])).rejects.toMatchObject({ code: 'checkpoint.gone' });
  expect((await store.read([kept.recent])).size).toBe(1);
});

test("deleting a session frees its space, and spares a fork's checkpoints", async () => {
  const s = await start({ files: { a: 'a\n' } });
  await s.does(write('a', 'b\n'));
  const fork = await s.call('session.fork');
  await s.does(shell('head -c 2000000 /dev/urandom > noise'));
  const size = () => openStore(s.root, s.home).size();
  expect(await size()).toBeGreaterThan(2_000_000);
  await s.call('session.delete');
  expect(await size()).toBeLessThan(10_000);
  await expect(s.changes()).rejects.toMatchObject({ code: 'session.unknown' });
  await s.call('changes.revert', { sessionId: fork.session.id, scope: session });
  expect(s.text('a')).toBe('a\n');
});
