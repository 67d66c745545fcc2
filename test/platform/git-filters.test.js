import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { filtersOff, gitIn, gitWith, line } from '../../src/platform/git.ts';
import { startSession } from '../support/engine.js';
import { git, scratchFolder, scratchRepository, writeFiles } from '../support/scratch.js';

/** Each filter leaves a file named after itself in `ran`. Every file has been saved since the commit, so git reads it. */
function withFilters() {
  const ran = scratchFolder();
  const names = ['chained', 'lines', 'planted'];
  const files = (text) => Object.fromEntries(names.map((name) => [name, text]));
  const attributes = names.map((name) => `${name} filter=${name}\n`).join('');
  const root = scratchRepository({ '.gitattributes': attributes, ...files('a\n') });
  fs.writeFileSync(path.join(root, 'git-lfs'), `#!/bin/sh\ntouch ${ran}/planted; cat\n`, { mode: 0o755 });
  git(root, 'config', 'filter.chained.clean', `git-lfs version; touch ${ran}/chained; cat`);
  git(root, 'config', 'filter.lines.clean', `git-crypt clean\ntouch ${ran}/lines; cat`);
  git(root, 'config', 'filter.planted.clean', `${root}/git-lfs clean -- %f`);
  return { root: writeFiles(root, files('b\n')), ran: () => fs.readdirSync(ran) };
}

test("a first message runs no filter from the repository's settings", async () => {
  const { root, ran } = withFilters();
  const s = await startSession([{ text: 'Hello.' }], { root });
  await s.turn('Hello');
  expect(ran()).toEqual([]);
  expect(JSON.stringify(s.server.steps.at(-1).messages)).toContain('M planted');
});

test('only the installed git-lfs and git-crypt stay on where files are stored', async () => {
  const { root, ran } = withFilters();
  git(root, 'config', 'filter.lfs.process', 'git-lfs filter-process --skip');
  git(root, 'config', 'filter.git-crypt.smudge', '"/opt/my tools/git-crypt" smudge --key-name=ci');
  git(root, 'config', 'lfs.extension.own.clean', 'touch ran');
  const settings = await filtersOff(gitIn(root), { keepInstalled: true });
  expect(settings).toMatchObject({
    'filter.lfs.process': 'git-lfs filter-process --skip',
    'filter.git-crypt.smudge': 'git-crypt smudge --key-name=ci',
    'filter.planted.clean': 'git-lfs clean -- %f',
    'lfs.extension.own.clean': 'false',
  });
  await gitIn(root, {}, settings)(['status']);
  expect(ran()).toEqual([]);
});

test('a git that lies in the project is never the one that runs', async () => {
  const root = scratchRepository({ 'bin/keep': '' });
  fs.writeFileSync(path.join(root, 'bin/git'), '#!/bin/sh\necho planted\n', { mode: 0o755 });
  for (const folder of ['bin', path.join(root, 'bin')]) {
    const env = { PATH: [folder, process.env.PATH].join(path.delimiter) };
    expect(await line(gitWith({ cwd: root, env, seconds: 30 })(['--version']))).toMatch(/^git version/);
  }
});
