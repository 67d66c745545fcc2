import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { MemoryStore } from '../../src/memory/store.ts';
import { holdsSecret, isWorthProposing, pointsElsewhere } from '../../src/memory/words.ts';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const newStore = (home = scratchFolder({}, 'data')) => new MemoryStore(home, '/code/My App');
const texts = async (store) => (await store.read()).memories.map(({ text }) => text).sort();

test('files are read as people write them, and a broken one names its cause and stays as it is', async () => {
  const store = newStore();
  const broken = {
    'empty.md': ['\n', 'has no text'],
    'open.md': ['---\nenforced: true\nNever push', 'no closing ---'],
    'rule.md': ['---\nrules: [push]\n---\nNever push', 'is not a rule'],
    'wide.md': [Buffer.from('\ufeffHi', 'utf16le'), 'Save it as UTF-8'],
    'notes.docx': ['Hi', 'does not end in .md'],
  };
  writeFiles(store.folders.user, {
    'plain.txt': 'Prefer tabs.',
    'windows.MD': '\ufeff---\r\nrules: shell(git push *)\r\n---\r\nNever push.\r\n\r\n',
    'plain.txt~': 'A backup.',
    ...Object.fromEntries(Object.entries(broken).map(([name, [text]]) => [name, text])),
  });
  expect(await texts(store)).toEqual(['Never push.', 'Prefer tabs.']);
  const found = await store.read();
  expect(found.memories.find(({ id }) => id === 'windows').enforced).toEqual({ rules: ['shell(git push *)'] });
  await store.add('Use pnpm.', 'user');
  for (const [name, [text, cause]] of Object.entries(broken)) {
    expect(found.broken.find(({ file }) => file.endsWith(name)).problem).toContain(cause);
    expect(fs.readFileSync(path.join(store.folders.user, name))).toEqual(Buffer.from(text));
  }
  writeFiles(store.folders.user, { 'plain.txt': 'Prefer spaces.' });
  fs.rmSync(path.join(store.folders.user, 'windows.MD'));
  expect(await texts(store)).toEqual(['Prefer spaces.', 'Use pnpm.']);
});

test('writers at the same moment lose nothing and make no duplicate', async () => {
  const home = scratchFolder({}, 'data');
  const facts = ['Prefer tabs.', 'prefer tabs', 'Use pnpm.', 'Never use pnpm.', '--- is a rule\n---\nin Markdown'];
  await Promise.all(facts.map((text) => newStore(home).propose({ text, at: 1 }, 'proposed')));
  expect(await texts(newStore(home))).toEqual(facts.toSpliced(1, 1).sort());
});

test('facts that differ only in a comparison are two facts, in files with plain names', async () => {
  const store = newStore();
  for (const text of ['Node >= 20.', 'Node <= 20.']) await store.propose({ text, at: 1 }, 'kept');
  expect(await texts(store)).toEqual(['Node <= 20.', 'Node >= 20.']);
  expect(fs.readdirSync(store.folders.project).join('')).toMatch(/^[\w.-]+$/);
});

test('a drop can be undone, and a move overwrites no file of the same name', async () => {
  const store = newStore();
  writeFiles(store.folders.user, { 'style.md': 'Prefer tabs.' });
  writeFiles(store.folders.project, { 'style.md': '---\nenforced: yes\n---\nNever push.' });
  const { id } = (await store.read()).memories.find(({ scope }) => scope === 'project');
  await expect(store.update(id, () => ({ scope: 'user' }))).rejects.toThrow('is in the way');
  await expect(store.update(id, () => ({ text: 'prefer tabs' }))).rejects.toThrow('says that already');
  await store.drop(id);
  expect(await texts(store)).toEqual(['Prefer tabs.']);
  expect(await store.restore(id)).toMatchObject({ text: 'Never push.', state: 'kept', enforced: { rules: [] } });
  expect((await store.read()).memories.map((memory) => memory.id)).toContain(id);
});

test('a passing reason is not worth proposing, in any of its usual forms', () => {
  const passing = [
    'no',
    'No!',
    'wait',
    'not now',
    'hold on a sec',
    "don't do that",
    'wrong file',
    "I'll do it myself",
    'nein',
  ];
  expect(passing.filter(isWorthProposing)).toEqual([]);
  const lasting = ['use pnpm', 'no semicolons', 'never push', 'dist is generated', '不要修改生成的文件'];
  expect(lasting.filter(isWorthProposing)).toEqual(lasting);
});

test('a reason that leans on the call is told from one that stands alone', () => {
  const leaning = ['No, that file is generated', "Don't touch it", 'Never write there.'];
  const alone = ['Remember that we use pnpm', 'This project has no Docker', 'Leave a.js alone, it is generated'];
  expect([...leaning, ...alone].filter(pointsElsewhere)).toEqual(leaning);
});

test('a secret is told from talk about one', () => {
  const isSecret = (text) => holdsSecret(text, String);
  const secrets = [
    'Use "ghp_a1B2c3D4e5F6g7H8i9J0k1L2".',
    'The db is postgres://app:s3cretpassw0rd@db/app',
    'password: hunter22',
  ];
  expect(secrets.filter(isSecret)).toEqual(secrets);
  const talk = [
    'The token is in $GITHUB_TOKEN.',
    'The API key is kept in .env.local',
    'Run `npm run test:e2e -- --project=chromium`',
  ];
  expect(talk.filter(isSecret)).toEqual([]);
});
