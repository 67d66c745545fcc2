// Runs the user's hooks for a commit. The pre-commit hook runs by itself, since one that stages a file from the work
// tree also stages whatever was not kept there, which has to come out again before the commit is made.
import fs from 'node:fs';
import path from 'node:path';
import { fromNulList, line } from '../../../platform/git.ts';
import { shellQuoted } from '../../../platform/shell-programs.ts';
import { readContent, statFile } from '../../../workspace/checkpoints/files.ts';
import type { Change, Entry, Repository } from '../../../workspace/worktrees/repository.ts';
import { asTracked, type GitIndex, sameEntry } from './git-index.ts';

/** Unsets the `-c` options that started the hook, so that its own git calls behave as usual. */
const starter = (hook: string) => `unset GIT_CONFIG_PARAMETERS; GIT_EDITOR=: ${shellQuoted(hook)}`;

function isRunnable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** `kept` names the files of the commit. */
async function runPreCommit(repository: Repository, index: GitIndex, hook: string, kept: string[]): Promise<void> {
  const inWorkTree = async (name: string) => {
    const file = path.join(repository.top, name);
    const stats = await statFile(file);
    return index.store(asTracked(stats && (await readContent(file, stats))), name);
  };
  const planned = await index.tree();
  await index.git(['update-index', '-q', '--refresh']);
  const unkept = new Set(fromNulList(await index.git(['ls-files', '-z', '-m', '-o', '--exclude-standard'])));
  const earlier = new Map<string, Entry | undefined>();
  for (const name of kept) if (unkept.has(name)) earlier.set(name, await inWorkTree(name));

  await index.git(['-c', `alias.sightline-pre-commit=!${starter(hook)}`, 'sightline-pre-commit']);

  const mended: Change[] = [];
  for (const { file, before, after } of await repository.changes(planned, await index.tree())) {
    if (!unkept.has(file) && !unkept.has(`${file}/`)) continue;
    if (!earlier.has(file)) mended.push({ file, before: after, after: before });
    // A hook that sets the unstaged lines aside, as lint-staged does, leaves the work tree unlike the index.
    else if (after?.id === (await inWorkTree(file))?.id && !sameEntry(before, earlier.get(file))) {
      mended.push({ file, before: after, after: await index.merge(earlier.get(file), after, before) });
    }
  }
  await index.set(mended);
}

/**
 * Runs the pre-commit hook if there is one, and returns the options with which git runs only the other hooks. They are
 * started from `scratch`, an empty folder.
 */
export async function afterPreCommit(repository: Repository, index: GitIndex, kept: string[], scratch: string) {
  const folder = await line(index.git(['rev-parse', '--path-format=absolute', '--git-path', 'hooks']));
  if (!isRunnable(path.join(folder, 'pre-commit'))) return [];
  await runPreCommit(repository, index, path.join(folder, 'pre-commit'), kept);
  for (const name of fs.readdirSync(folder)) {
    const hook = path.join(folder, name);
    if (name === 'pre-commit' || !isRunnable(hook)) continue;
    fs.writeFileSync(path.join(scratch, name), `#!/bin/sh\n${starter(hook)} "$@"\n`, { mode: 0o700 });
    // git would skip the hook without a word.
    if (!isRunnable(path.join(scratch, name))) {
      throw new Error(`the ${name} hook cannot be started, since no program may run from ${path.dirname(scratch)}.`);
    }
  }
  return ['-c', `core.hooksPath=${scratch}`];
}
