// Has git leave masked files alone. It works on a copy of the index in which they are marked as not checked out, so
// the user's own index never holds a mark that would hide their changes from them.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { entryPath } from '../../../platform/app-paths.ts';
import { toNulList } from '../../../platform/git.ts';
import { prompt } from '../../../platform/prompt-files.ts';
import { hasFlag, operands, plainWord } from '../../shell/words.ts';
import { type Invocation, Refusal, type Repository, within } from './invocation.ts';

const mostPathspecs = 50;
const lockTries = 20;

/** A pattern that matches this path and no other. A line break can only be matched by a wildcard. */
export const pattern = (name: string) => `/${name.replace(/[\\*?[ ]/g, '\\$&').replace(/[\n\r]/g, '?')}`;

/** Keeps `git add -A` and `git stash -u` away from masked files that git does not track. */
export function ignoreUntracked(git: Invocation, masked: string[], temp: string): void {
  const usual = path.join(git.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'git/ignore');
  const own = git.ask(['config', '--path', 'core.excludesFile']) ?? usual;
  const file = path.join(temp, 'ignore');
  const users = fs.statSync(own, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(own, 'utf8') : '';
  fs.writeFileSync(file, [users, ...masked.map(pattern), ''].join('\n'));
  git.set('core.excludesFile', file);
  if (!/^(add|stage)$/.test(git.subcommand)) return;

  // A line such as `!.env.test` in the project's own ignore file outranks `core.excludesFile`.
  const unignored = maskedAmong(git, masked, ['-o', '--exclude-standard']).filter(within(masked));
  const named = operands(git.args).length > 0;
  if (unignored.length === 0 || !(named || hasFlag(git.args, '-A', '--all'))) return;
  const pathspecs = [...(named ? [] : [':/']), ...unignored.map((name) => `:(top,exclude,literal)${name}`)];
  git.args.push(...pathspecs.map(plainWord));
}

/** Runs `ls-files` on the masked paths, or on the whole tree when there are too many to name. */
function maskedAmong(git: Invocation, masked: string[], options: string[]): string[] {
  const pathspecs = masked.length > mostPathspecs ? [':/'] : masked.map((name) => `:(top,literal)${name}`);
  return git.list(['--no-literal-pathspecs', 'ls-files', '-z', ...options, '--full-name', '--', ...pathspecs]);
}

/** Whether `git rm --cached` is aimed at a masked file, and does not just sweep over it. */
export function forgetsMasked(git: Invocation, masked: string[]): boolean {
  if (git.subcommand !== 'rm' || !hasFlag(git.args, '--cached')) return false;
  const matches = operands(git.args).map(({ text }) => git.list(['ls-files', '-z', '--full-name', '--', text]));
  return matches.some((names) => names.length > 0 && names.every(within(masked)));
}

/** The masked files that git tracks, less those that the user has marked themselves. */
export function trackedAmong(git: Invocation, masked: string[]): string[] {
  const entries = maskedAmong(git, masked, ['-t', '-s']);
  return entries.flatMap((entry) => /^H \S+ \S+ 0\t(.*)$/s.exec(entry)?.[1] ?? []).filter(within(masked));
}

const unhooked = ['-c', `core.hooksPath=${os.devNull}`];

/** The copy keeps the index's timestamp, by which git tells which files may have changed since. */
function markedCopy(git: Invocation, { top }: Repository, index: string, copy: string, tracked: string[]) {
  fs.copyFileSync(index, copy);
  const { atime, mtime } = fs.statSync(index);
  fs.utimesSync(copy, atime, mtime);
  git.env.GIT_INDEX_FILE = copy;
  const marking = ['-C', top, ...unhooked, 'update-index', '--skip-worktree', '-z', '--stdin'];
  if (git.ask(marking, toNulList(tracked)) === undefined) throw new Refusal(prompt('git', 'unmarked'));
}

/** Gives a command that only reads a throwaway index in which the masked files are marked. */
export function useReadOnlyIndex(git: Invocation, repository: Repository, tracked: string[], temp: string): void {
  git.set('core.splitIndex', 'false');
  markedCopy(git, repository, path.join(repository.gitFolder, 'index'), path.join(temp, 'index'), tracked);
}

interface Unfinished {
  git: string;
  repository: Repository;
  tracked: string[];
}

/** Takes the marks off the copy, and makes it the index. */
export function finishIndex({ git, repository: { top, gitFolder }, tracked }: Unfinished): void {
  const lock = path.join(gitFolder, 'index.lock');
  const env = { ...process.env, GIT_DIR: gitFolder, GIT_WORK_TREE: top, GIT_INDEX_FILE: lock };
  const run = (args: string[], input?: string) =>
    execFileSync(git, [...unhooked, ...args], { cwd: top, env, input, encoding: 'utf8', maxBuffer: 2 ** 30 });
  // A git that was killed leaves its own lock behind.
  fs.rmSync(`${lock}.lock`, { force: true });
  const marked = new Set(run(['ls-files', '-z', '-t']).split('\0'));
  run(
    ['update-index', '--no-skip-worktree', '-z', '--stdin'],
    toNulList(tracked.filter((name) => marked.has(`S ${name}`))),
  );
  fs.renameSync(lock, path.join(gitFolder, 'index'));
}

/** Runs its arguments if descriptor 3 closes without a line. It detaches, so it survives a kill of the command. */
const keeper = '(read -r _ <&3 || { sleep 0.1; exec "$@"; }) &';

async function takeLock(lock: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return fs.writeFileSync(lock, '', { flag: 'wx' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      if (tries === lockTries) throw new Refusal(prompt('git', 'locked', { lock }));
      await sleep(50);
    }
  }
}

/**
 * Gives a command that changes the index a marked copy. The copy is the index's lock file, as in `git commit -a`, so
 * the user's git waits its turn. Call the returned function when the command has ended.
 */
export async function useWritableIndex(git: Invocation, repository: Repository, tracked: string[], temp: string) {
  const index = path.join(repository.gitFolder, 'index');
  const lock = `${index}.lock`;
  await takeLock(lock);
  try {
    markedCopy(git, repository, index, lock, tracked);
  } catch (error) {
    fs.rmSync(lock, { force: true });
    throw error;
  }
  const unfinished: Unfinished = { git: git.plan.git, repository, tracked };
  const note = path.join(temp, 'unfinished.json');
  fs.writeFileSync(note, JSON.stringify(unfinished));
  const { stdio } = spawn('/bin/sh', ['-c', keeper, 'sh', process.execPath, entryPath('git-index-keeper'), note], {
    env: { PATH: git.env.PATH, HOME: git.env.HOME, ELECTRON_RUN_AS_NODE: '1' },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  return async () => {
    finishIndex(unfinished);
    await new Promise((resolve) => (stdio[3] as Writable).on('error', resolve).end('\n', () => resolve(undefined)));
  };
}
