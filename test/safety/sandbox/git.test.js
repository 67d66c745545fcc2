import path from 'node:path';
import { expect, test } from 'vitest';
import { sample } from '../../support/length.js';
import { git, scratchRepository, writeFiles } from '../../support/scratch.js';
import { testRig } from '../../workspace/shell/rig.js';

const repository = () => scratchRepository({ 'AGENTS.md': 'rules', 'app/a.txt': 'a', '.gitignore': '.env\n' });

function withSubmodule() {
  const outer = repository();
  git(outer, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', repository(), 'inner');
  return outer;
}

/** Each gives the project, and the folder in it where the commit is made. */
const layouts = {
  'a plain repository': () => [repository(), '.'],
  'a folder of a repository': () => [path.join(repository(), 'app'), '.'],
  'a linked worktree': () => {
    const main = repository();
    git(main, 'worktree', 'add', '-q', '../linked');
    return [path.join(main, '../linked'), '.'];
  },
  'a submodule': () => [path.join(withSubmodule(), 'inner'), '.'],
  "the project's own submodule": () => [withSubmodule(), 'inner'],
};

test.each(sample(['a plain repository', 'a linked worktree'], Object.keys(layouts)))(
  'in %s, only the git level commits, and it cannot configure',
  async (layout) => {
    const [root, folder] = layouts[layout]();
    const rig = testRig(writeFiles(root, { '.env': 'TOKEN=1\n' }));
    const here = (...args) => git(path.join(root, folder), ...args);
    const commit = `cd ${folder} && echo new > b.txt && git status --short && git add -A . && git commit -qm Add`;

    expect((await rig.run(commit)).output).toMatch(/\?\? b\.txt.*The sandbox blocked a write/s);
    expect(await rig.run(commit, { level: 'git' })).toMatchObject({ exitCode: 0 });
    expect(here('show', '--format=%s', '--name-only', '--relative')).toBe('Add\n\nb.txt\n');

    const widen = `cd ${folder}; git config core.pager true || touch "$(git rev-parse --git-path hooks)/pre-commit"`;
    expect(await rig.run(widen, { level: 'git' })).toMatchObject({ exitCode: 1 });
    expect(here('config', '--list')).not.toContain('pager');
  },
);
