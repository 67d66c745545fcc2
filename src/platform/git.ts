// The one place where the engine starts git.
import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { causeOf, Problem } from '../protocol/problem.ts';
import { type Environment, loginEnvironment, without } from './login-environment.ts';
import { isInside } from './paths.ts';
import { folderIsGone, topOf } from './repository.ts';
import { findProgram } from './shell-programs.ts';

type GitConfig = Record<string, string>;

interface GitSetup {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** These outrank every configuration file, also for the git processes that this one starts. */
  settings?: GitConfig;
  seconds: number;
  signal?: AbortSignal;
}

/** Runs git and resolves to what it printed. Every failure is a Problem. */
export type Git = (args: string[], input?: string | Uint8Array) => Promise<Buffer>;

export class GitFailure extends Problem {
  constructor(
    message: string,
    readonly status: unknown,
  ) {
    super('git.failed', message);
  }
}

const notInstalled = () => new Problem('git.missing', 'git is not installed');
/** The system gives the same code for a missing program and for a missing folder to run it in. */
const notStarted = (cwd: string) => (fs.existsSync(cwd) ? notInstalled() : new Problem('git.no-folder', folderIsGone));

/**
 * A relative folder of PATH, or one in the project such as `.venv/bin`, may hold a `git` that an agent wrote. The
 * project's folders stay on the PATH that git is given, since the user's hooks need them.
 */
function findGit(cwd: string, env: NodeJS.ProcessEnv): { program: string; PATH: string } {
  const top = topOf(cwd);
  const folders = (env.PATH ?? process.env.PATH ?? '').split(path.delimiter).filter(path.isAbsolute);
  // A project that is the home folder holds all that the user has installed there.
  const trusted = isInside(top, os.homedir()) ? folders : folders.filter((folder) => !isInside(top, folder));
  const program = findProgram('git', trusted.join(path.delimiter));
  if (!program) throw notInstalled();
  return { program, PATH: folders.join(path.delimiter) };
}

/** Passes settings as variables, which unlike `-c` accept a key with an equals sign. */
function asVariables(settings: GitConfig): NodeJS.ProcessEnv {
  const pairs = Object.entries(settings);
  const variables = pairs.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return pairs.length === 0 ? {} : { GIT_CONFIG_COUNT: String(pairs.length), ...Object.fromEntries(variables) };
}

/** Git with this environment, so the user's hooks and filters run unless the caller turns them off. */
export const gitWith =
  ({ cwd, env, settings = {}, seconds, signal }: GitSetup): Git =>
  (args, input) =>
    new Promise((resolve, reject) => {
      const { program, PATH } = findGit(cwd, env);
      const options = {
        cwd,
        env: { ...env, PATH, ...asVariables(settings) },
        signal,
        timeout: seconds * 1000,
        maxBuffer: 2 ** 30,
        encoding: 'buffer' as const,
      };
      const child = execFile(program, args, options, (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (error.code === 'ENOENT') reject(notStarted(cwd));
        else if (error.killed) reject(new Problem('git.slow', `git took more than ${seconds} seconds`));
        else reject(new GitFailure(`${stderr}${stdout}`.trim().slice(-4000) || causeOf(error), error.code));
      });
      // When git exits before it has read everything, its exit status tells why.
      child.stdin?.on('error', () => {}).end(input);
    });

/** How long git has to tidy up after it is told to stop, and its pipes to drain after it has ended. */
const [graceMs, drainMs] = [3000, 500];

/**
 * Git for work that the user watches, and that takes as long as it takes. It has no terminal at which it could wait
 * unseen. `signal` ends it together with its hooks and `ssh`, and `onOutput` hears all that they print.
 */
export function watchedGit(
  { cwd, env, signal }: { cwd: string; env: NodeJS.ProcessEnv; signal: AbortSignal },
  args: string[],
  onOutput: (text: string) => void,
): Promise<{ ok: boolean; stdout: string }> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const isWindows = process.platform === 'win32';
    const { program, PATH } = findGit(cwd, env);
    const child = spawn(program, args, {
      cwd,
      env: { ...without(env as Environment, (name) => placeVariable.test(name)), PATH, GIT_TERMINAL_PROMPT: '0' },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: !isWindows,
      windowsHide: true,
    });
    const end = (how: NodeJS.Signals) => {
      try {
        if (isWindows) execFile('taskkill', ['/pid', String(child.pid), '/t', '/f'], () => {});
        else if (child.pid) process.kill(-child.pid, how);
      } catch {
        // They have all ended already.
      }
    };
    let timer: NodeJS.Timeout | undefined;
    let stdout = '';
    const stop = () => {
      end('SIGTERM');
      timer ??= setTimeout(end, graceMs, 'SIGKILL');
    };
    const finish = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      process.off('exit', stop);
      resolve({ ok: child.exitCode === 0, stdout });
    };
    signal.addEventListener('abort', stop);
    process.on('exit', stop);
    child.stdout.setEncoding('utf8').on('data', (text) => {
      stdout = (stdout + text).slice(-100_000);
      onOutput(text);
    });
    child.stderr.setEncoding('utf8').on('data', onOutput);
    child.on('error', (error: NodeJS.ErrnoException) => reject(error.code === 'ENOENT' ? notStarted(cwd) : error));
    // A shared `ssh` connection or a hook's daemon may keep the pipes open long after git.
    child.on('close', finish).on('exit', () => {
      clearTimeout(timer);
      timer = setTimeout(finish, drainMs);
    });
  });
}

export const fromNulList = (output: Buffer): string[] => output.toString().split('\0').slice(0, -1);
export const toNulList = (items: string[]): string => items.map((item) => `${item}\0`).join('');

/** The objects that `cat-file --batch` printed, in order. One that is missing is undefined. */
export function fromBatch(output: Buffer, count: number): (Buffer | undefined)[] {
  let at = 0;
  return Array.from({ length: count }, () => {
    const start = output.indexOf('\n', at) + 1;
    const size = output.toString('latin1', at, start - 1).split(' ')[2];
    at = size ? start + Number(size) + 1 : start;
    return size ? output.subarray(start, at - 1) : undefined;
  });
}

/** Hooks and monitors are turned off, because they are often scripts in the working tree. */
const inert: GitConfig = {
  'core.hooksPath': os.devNull,
  'core.fsmonitor': 'false',
  'submodule.recurse': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

/** The whole of a command that git-lfs or git-crypt sets up. The program's folder is dropped, so PATH finds it. */
const installedFilter =
  /^(?:"(?:[^"]*\/)?|\S*\/)?(git-(?:lfs|crypt))(?:\.exe)?"?( (?:clean|smudge|filter-process)(?: --[\w=-]*| %f)*)$/;
const placeVariable = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|CONFIG_(PARAMETERS|COUNT))$/;

/** Git as Sightline runs it outside the sandbox: it starts no program that an agent could have written. */
export function gitIn(cwd: string, variables: Environment = {}, settings: GitConfig = {}, seconds = 600): Git {
  return async (args, input) => {
    const login = without(await loginEnvironment(), (name) => placeVariable.test(name));
    const env = {
      ...login,
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      ...variables,
    };
    return gitWith({ cwd, env, settings: { ...inert, ...settings }, seconds })(args, input).catch((error: Problem) => {
      if (error.code !== 'git.missing') throw error;
      throw new Problem(error.code, 'Tasks and worktrees need git. Install it, and start Sightline again.');
    });
  };
}

/**
 * Settings that turn off the user's filters, whose commands may name any program. A caller that stores files needs
 * `keepInstalled`, which leaves git-lfs and git-crypt on, or large and secret files would be committed as they are.
 */
export async function filtersOff(git: Git, { keepInstalled = false } = {}): Promise<GitConfig> {
  const [kept, off]: [GitConfig, GitConfig] = [{}, {}];
  for (const entry of fromNulList(await git(['config', '--list', '-z']))) {
    const [, key, section = '', command = ''] =
      /^(((?:filter|lfs\.extension)\.[^\n]*)\.(?:clean|smudge|process))\n(.*)/s.exec(entry) ?? [];
    if (!key) continue;
    const installed = keepInstalled && installedFilter.exec(command);
    if (section.startsWith('lfs.')) off[key] = 'false';
    else if (installed) kept[key] = installed.slice(1).join('');
    else {
      for (const stage of ['clean', 'smudge', 'process']) off[`${section}.${stage}`] = '';
      off[`${section}.required`] = 'false';
    }
  }
  return { ...kept, ...off };
}

/** Git for looking at the files in `cwd`. It starts no filter, and no fetch of what a partial clone lacks. */
export async function readingGit(cwd: string, seconds?: number): Promise<Git> {
  const variables = { GIT_WORK_TREE: topOf(cwd), GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };
  return gitIn(cwd, variables, await filtersOff(gitIn(cwd)), seconds);
}

export const line = async (output: Promise<Buffer>): Promise<string> => (await output).toString().replace(/\n$/, '');

/** Like `line`, but undefined when git exits with an error. */
export const lineIfAny = (output: Promise<Buffer>): Promise<string | undefined> =>
  line(output).catch((error: Problem) => {
    if (error.code !== 'git.failed') throw error;
    return undefined;
  });

/** Undefined outside a repository, on a detached head, or with no git installed. */
export function currentBranch(cwd: string): Promise<string | undefined> {
  const git = gitWith({ cwd, env: process.env, seconds: 30 });
  return line(git(['symbolic-ref', '--short', '-q', 'HEAD'])).catch(() => undefined);
}
