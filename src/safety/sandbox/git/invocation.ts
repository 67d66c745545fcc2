// One run of git, as the wrapper sees it: what was asked, and in which repository.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'shell-quote';
import type { Environment } from '../../../platform/login-environment.ts';
import { isInside, resolvePath } from '../../../platform/paths.ts';
import { afterOptions, plainWord, type Word } from '../../shell/words.ts';
import type { Plan } from './contract.ts';

export interface Repository {
  top: string;
  gitFolder: string;
  /** The git folder that all worktrees share. */
  common: string;
  hooks: string;
}

/** Runs a program on the wrapper's own streams, and returns its exit code as a shell would. */
export async function runAttached(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(program, args, { stdio: 'inherit', env });
  // The wrapper passes signals on and stays alive, since it still has to clean up.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const)
    process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + os.constants.signals[signal];
}

export class Invocation {
  /** The words before the subcommand. */
  readonly options: string[];
  subcommand: string;
  args: Word[];
  readonly env: Environment;

  constructor(
    readonly plan: Plan,
    words: string[],
    /** The environment before the wrapper changed it. */
    readonly original: Environment,
  ) {
    const [name, ...args] = afterOptions(words.map(plainWord), '-C -c --git-dir --work-tree --namespace --config-env');
    this.options = name ? words.slice(0, -args.length - 1) : words;
    this.subcommand = name?.text ?? '';
    this.args = args;
    this.env = { ...original };
  }

  /** What another git command prints in the same place, or undefined if it fails. */
  ask(args: string[], input?: string): string | undefined {
    const { status, stdout } = this.#try(args, input);
    return status === 0 ? stdout.replace(/\n$/, '') : undefined;
  }

  /** Like `ask`, but ignores the exit code. */
  output(args: string[]): string {
    return this.#try(args).stdout;
  }

  /** Like `ask`, but splits the output of `-z`. */
  list(args: string[]): string[] {
    return (this.ask(args) ?? '').split('\0').filter((item) => item.trim() !== '');
  }

  /** Returns undefined unless the repository is one of the project's and has a working tree. */
  findRepository(): Repository | undefined {
    const asked = ['--show-toplevel', '--git-dir', '--git-common-dir', '--git-path', 'hooks'];
    const found = this.ask(['rev-parse', '--path-format=absolute', ...asked])?.split('\n');
    if (found?.length !== 4) return undefined;
    const [top = '', gitFolder = '', common = '', hooks = ''] = found.map((file) => resolvePath('/', file));
    return this.plan.repositories.some((ours) => isInside(ours, common))
      ? { top, gitFolder, common, hooks }
      : undefined;
  }

  /** Puts what an alias stands for in its place. Git ignores an alias that has the name of one of its commands. */
  expandAlias(): void {
    const alias = this.ask(['config', `alias.${this.subcommand}`]);
    if (!alias || /^[!-]/.test(alias) || this.ask(['--list-cmds=main'])?.split('\n').includes(this.subcommand)) return;
    const words = parse(alias, (name) => `$${name}`);
    if (!words.every((word) => typeof word === 'string')) return;
    this.subcommand = words[0] ?? this.subcommand;
    this.args = [...words.slice(1).map(plainWord), ...this.args];
  }

  /** Sets a git option for this run and its children. The command's own `-c` still overrides it. */
  set(key: string, value: string): void {
    const count = Number(this.env.GIT_CONFIG_COUNT ?? 0);
    this.env[`GIT_CONFIG_KEY_${count}`] = key;
    this.env[`GIT_CONFIG_VALUE_${count}`] = value;
    this.env.GIT_CONFIG_COUNT = String(count + 1);
  }

  maskedIn({ top }: Repository): string[] {
    return this.plan.masked
      .filter((file) => file !== top && isInside(top, file))
      .map((file) => path.relative(top, file));
  }

  run(): Promise<number> {
    const words = [...this.options, this.subcommand, ...this.args.map(({ text }) => text)];
    return runAttached(this.plan.git, words, this.env);
  }

  #try(args: string[], input?: string) {
    const env = { ...this.env, GIT_OPTIONAL_LOCKS: '0' };
    return spawnSync(this.plan.git, [...this.options, ...args], { env, input, encoding: 'utf8', maxBuffer: 2 ** 30 });
  }
}

/** Ends the wrapper before git has changed anything. The message is for the model. */
export class Refusal extends Error {}

export function within(paths: string[]): (file: string) => boolean {
  const all = new Set(paths);
  const test = (file: string): boolean => all.has(file) || (path.dirname(file) !== file && test(path.dirname(file)));
  return test;
}
