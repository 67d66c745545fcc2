import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scanner } from '../../../src/workspace/checkpoints/scanner.ts';
import { ShadowGit, versionOfContent } from '../../../src/workspace/checkpoints/shadow-git.ts';
import { longTest } from '../../support/length.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../../support/scratch.js';

async function openScanner(root, folder = scratchFolder()) {
  const shadow = new ShadowGit(folder, root, 0, new AbortController().signal);
  await shadow.open();
  const scanner = new Scanner(root, shadow, () => false);
  await scanner.scan();
  const scan = async () => (await scanner.scan()).files;
  return { scanner, shadow, folder, scan, names: async () => (await scan()).map((file) => file.path).sort() };
}

/** The version of every file and link, read afresh. */
function versionsIn(root, folder = '') {
  return fs.readdirSync(path.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const [name, file] = [folder + entry.name, path.join(root, folder, entry.name)];
    if (entry.isDirectory()) return versionsIn(root, `${name}/`);
    const content = entry.isSymbolicLink()
      ? { mode: 0o120000, bytes: fs.readlinkSync(file, 'buffer') }
      : { mode: fs.statSync(file).mode, bytes: fs.readFileSync(file) };
    return [[name, versionOfContent(content)]];
  });
}

const moves = {
  write: (file, _, text) => writeFiles(path.dirname(file), { [path.basename(file)]: text }),
  rewriteKeepingTime(file, _, text) {
    fs.writeFileSync(file, text);
    fs.utimesSync(file, 1, 1);
  },
  folder: (file) => fs.mkdirSync(file, { recursive: true }),
  remove: (file) => fs.rmSync(file, { recursive: true }),
  rename: (file, other) => fs.renameSync(file, other),
  chmod: (file) => fs.chmodSync(file, 0o700),
  moveAndLink(file) {
    fs.renameSync(file, `${file}2`);
    fs.symlinkSync(`${path.basename(file)}2`, file);
  },
};

longTest('each scan reports exactly what changed, however quickly the changes follow each other', async () => {
  const name = fc.constantFrom('a', 'b', 'a/a', 'a/b', 'b/a', 'a/a/a');
  const move = fc.tuple(fc.constantFrom(...Object.keys(moves)), name, name, fc.constantFrom('1', '2'));
  const round = fc.tuple(fc.array(move, { maxLength: 3 }), fc.boolean());
  const property = fc.asyncProperty(fc.array(round, { minLength: 8, maxLength: 8 }), async (rounds) => {
    const root = scratchFolder({ 'a/a/a': '1', 'a/b': '1', b: '1' });
    const { scan } = await openScanner(root);
    for (const [made, rest] of rounds) {
      const before = new Map(versionsIn(root));
      for (const [kind, file, other, text] of made) {
        try {
          moves[kind](path.join(root, file), path.join(root, other), text);
        } catch {
          // Not every move is possible in every tree.
        }
      }
      // Stamps are trusted only once they have some age.
      if (rest) await sleep(25);
      const after = new Map(versionsIn(root));
      const expected = [...new Set([...before.keys(), ...after.keys()])]
        .map((one) => ({ path: one, before: before.get(one), after: after.get(one) }))
        .filter((file) => file.before !== file.after);
      expect(new Set(await scan())).toEqual(new Set(expected));
    }
  });
  await fc.assert(property, { numRuns: 10 });
});

test('new files are ignored as git ignores them, under the rules of the moment', async () => {
  const rules = { '.gitignore': '*.log\nout/\nkeep/*\n!keep/this\n', 'own/.gitignore': '*\n' };
  const root = scratchRepository({ ...rules, 'logs/old.log': '' });
  const { names } = await openScanner(root);
  const folders = ['', 'logs/', 'out/', 'keep/', 'own/', 'new/deep/'];
  const add = async (stem) => {
    const files = folders.flatMap((folder) => [stem, `${stem}.log`].map((one) => [folder + one, '']));
    writeFiles(root, Object.fromEntries(files));
    const untracked = git(root, 'ls-files', '--others', '--exclude-standard').split('\n');
    expect(await names()).toEqual(untracked.filter((one) => path.basename(one).startsWith(stem)).sort());
  };
  await add('this');
  for (const [file, text, stem] of [
    ['own/.gitignore', '.gitignore\n', 'second'],
    ['.git/info/exclude', 'new\n', 'third'],
    ['.gitignore', 'logs\n', 'fourth'],
  ]) {
    await sleep(25);
    await names();
    writeFiles(root, { [file]: text });
    expect(await names()).toEqual(file === '.gitignore' ? [file] : []);
    await add(stem);
  }
});

test('a file that ceases to be ignored is not new, but one that is renamed at the same time is', async () => {
  const root = scratchFolder({ '.gitignore': '*.log\nout/\n', 'a.log': '', 'out/deep/b': '', old: 'text' });
  await sleep(25);
  const { names } = await openScanner(root);
  fs.renameSync(path.join(root, 'old'), path.join(root, 'new'));
  writeFiles(root, { '.gitignore': '' });
  expect(await names()).toEqual(['.gitignore', 'new', 'old']);
});

test('many files that are rewritten within a second, keeping size and time, are stored as they are', async () => {
  const root = scratchFolder();
  const { scan } = await openScanner(root);
  for (const text of ['1', '2', '3', '4']) {
    for (let n = 0; n < 30; n++) moves.rewriteKeepingTime(path.join(root, `${n}`), undefined, text);
    expect(new Map((await scan()).map((file) => [file.path, file.after]))).toEqual(new Map(versionsIn(root)));
  }
});

longTest('in a large project, few changes and many are both found and stored, also after a restart', async () => {
  const all = Array.from({ length: 3100 }, (_, n) => `${n % 10}/${n}`);
  const root = scratchFolder(Object.fromEntries(all.map((name) => [name, 'old'])));
  const first = await openScanner(root);
  // Only files of this age are left to git.
  await sleep(2100);
  expect(await first.names()).toEqual([]);
  const change = async ({ scan, shadow }, names, before, after) => {
    writeFiles(root, Object.fromEntries(names.map((name) => [name, after])));
    const files = await scan();
    expect(files.map((file) => file.path).sort()).toEqual(names.toSorted());
    const stored = await shadow.read([files[0].before, files[0].after]);
    expect([...stored.values()].map(({ bytes }) => String(bytes))).toEqual([before, after]);
  };
  await change(first, all.slice(0, 2), 'old', 'new');
  await change(first, all.slice(0, 2), 'new', 'old');
  await change(first, all.slice(0, 60), 'old', 'new');
  await change(first, all.slice(0, 1), 'new', 'own');
  fs.rmSync(path.join(root, all[99]));
  expect(await first.names()).toEqual([all[99]]);
  expect(await first.names()).toEqual([]);
  const second = await openScanner(root, first.folder);
  await change(second, all.slice(0, 1), 'own', 'two');
  await change(second, all.slice(100, 101), 'old', 'two');
});

test('a command that only copies vouches for its own old-dated files, and not for those of later calls', async () => {
  const root = scratchFolder();
  const { scanner } = await openScanner(root);
  const arrivalsAfter = async (name) => {
    writeFiles(root, { [name]: name });
    fs.utimesSync(path.join(root, name), 1e9, 1e9);
    return (await scanner.scan()).arrived;
  };
  scanner.moves.expect('cp -p ../form copied');
  expect(await arrivalsAfter('copied')).toBeUndefined();
  expect(await arrivalsAfter('moved')).toEqual(['moved']);
});
