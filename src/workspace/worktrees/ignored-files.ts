// Copies ignored files, such as dependencies, into a new worktree, and rescues leftovers before its removal.
import { execFile } from 'node:child_process';
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { fromNulList, type Git } from '../../platform/git.ts';
import { isInside, resolvePath } from '../../platform/paths.ts';
import type { RemovalPreview } from '../../protocol/events/tasks.ts';
import { causeOf, Problem } from '../../protocol/problem.ts';
import type { Repository } from './repository.ts';

/** Ignored folders that a tool makes again. */
const rebuilt = new Set(
  'node_modules .venv venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .next .turbo'.split(' '),
);

/** What Cargo and Maven make in `target`. People keep results of their own there too. */
const builtInTarget =
  /^(debug|release|CACHEDIR\.TAG|\.rustc_info\.json|(test-)?classes|generated-(test-)?sources|maven-(status|archiver))$/;

const withoutSlash = (entry: string) => entry.replace(/\/$/, '');

/** `cp` is several times faster than Node, and shares the files' blocks where the disk can. */
async function copy(from: string, to: string): Promise<void> {
  if (process.platform === 'win32') return fs.cp(from, to, { recursive: true, verbatimSymlinks: true });
  const share = process.platform === 'darwin' ? '-c' : '--reflink=auto';
  await promisify(execFile)('cp', ['-RPp', share, from, to]);
}

/** Copies, not links, so that an install in the worktree leaves the user's own alone. */
export async function copyIgnored(repository: Repository, top: string, names: string[]): Promise<void> {
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = fromNulList(await repository.git(list)).map(withoutSlash);
  const partial = `${top}.copying`;
  for (const file of ignored.filter((one) => names.some((name) => `/${one}`.endsWith(`/${withoutSlash(name)}`)))) {
    const target = path.join(top, file);
    const parent = path.dirname(target);
    const fits = existsSync(parent) && isInside(top, resolvePath('/', parent));
    if (!fits || lstatSync(target, { throwIfNoEntry: false })) continue;
    try {
      await fs.rm(partial, { recursive: true, force: true });
      await copy(path.join(repository.top, file), partial);
      await fs.rename(partial, target);
    } catch (error) {
      throw new Problem('worktree.copy', `${file} could not be copied into the worktree: ${causeOf(error)}.`);
    }
  }
}

/** What the index does not hold, such as ignored files and nested repositories. A folder's name ends with a slash. */
export async function leftoversOf(git: Git, top: string): Promise<Pick<RemovalPreview, 'setAside' | 'deleted'>> {
  const others = fromNulList(await git(['ls-files', '-z', '--others', '--directory', '--no-empty-directory']));
  const nested = fromNulList(await git(['ls-files', '-z', '--stage']))
    .flatMap((entry) => /^160000 .*?\t(.*)/s.exec(entry)?.[1] ?? [])
    .filter((file) => existsSync(path.join(top, file, '.git')));
  const within = (folder: string) =>
    readdirSync(path.join(top, folder), { withFileTypes: true }).map(
      (entry) => folder + entry.name + (entry.isDirectory() ? '/' : ''),
    );
  const entries = others.flatMap((entry) => (`/${entry}`.endsWith('/target/') ? within(entry) : [entry]));
  const isRebuilt = (entry: string) =>
    (entry.endsWith('/') && rebuilt.has(path.basename(entry))) ||
    (path.basename(path.dirname(entry)) === 'target' && builtInTarget.test(path.basename(entry)));
  return {
    setAside: [...entries.filter((entry) => !isRebuilt(entry)), ...nested.map((folder) => `${folder}/`)],
    deleted: entries.filter(isRebuilt),
  };
}

/** Moves the leftovers that no tool makes again into `folder`. Says if there were any. */
export async function rescueUntracked(git: Git, top: string, folder: string): Promise<boolean> {
  const files = (await leftoversOf(git, top)).setAside.map(withoutSlash);
  for (const file of files) {
    await fs.mkdir(path.dirname(path.join(folder, file)), { recursive: true });
    await fs.rename(path.join(top, file), path.join(folder, file));
  }
  return files.length > 0;
}
