import { execFile } from 'node:child_process';
import { causeOf, Problem } from '../protocol/problem.ts';

export interface GitSetup {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** These outrank every configuration file, also for the git processes that this one starts. */
  settings?: Record<string, string>;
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

/** Unlike `-c`, these take any key, even one with an equals sign. */
function asVariables(settings: Record<string, string>): NodeJS.ProcessEnv {
  const pairs = Object.entries(settings);
  const variables = pairs.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return pairs.length === 0 ? {} : { GIT_CONFIG_COUNT: String(pairs.length), ...Object.fromEntries(variables) };
}

export const gitWith =
  ({ cwd, env, settings = {}, seconds, signal }: GitSetup): Git =>
  (args, input) =>
    new Promise((resolve, reject) => {
      const options = {
        cwd,
        env: { ...env, ...asVariables(settings) },
        signal,
        timeout: seconds * 1000,
        maxBuffer: 2 ** 30,
        encoding: 'buffer' as const,
      };
      const child = execFile('git', args, options, (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (error.code === 'ENOENT') reject(new Problem('git.missing', 'git is not installed'));
        else if (error.killed) reject(new Problem('git.slow', `git took more than ${seconds} seconds`));
        else reject(new GitFailure(`${stderr}${stdout}`.trim().slice(-4000) || causeOf(error), error.code));
      });
      // When git exits before it has read everything, its exit status tells why.
      child.stdin?.on('error', () => {}).end(input);
    });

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
