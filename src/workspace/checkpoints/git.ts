import { execFile } from 'node:child_process';
import { Problem } from '../../protocol/problem.ts';

export interface GitSetup {
  cwd: string;
  env: NodeJS.ProcessEnv;
  seconds: number;
  signal?: AbortSignal;
}

/** Runs git and resolves to what it printed. Every failure is a Problem. */
export type Git = (args: string[], input?: string | Uint8Array) => Promise<Buffer>;

export const gitWith =
  ({ cwd, env, seconds, signal }: GitSetup): Git =>
  (args, input) =>
    new Promise((resolve, reject) => {
      const options = { cwd, env, signal, timeout: seconds * 1000, maxBuffer: 2 ** 30, encoding: 'buffer' as const };
      const child = execFile('git', args, options, (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (error.code === 'ENOENT') reject(new Problem('git.missing', 'git is not installed'));
        else if (error.killed) reject(new Problem('git.slow', `git took more than ${seconds} seconds`));
        else reject(new Problem('git.failed', `${stderr}${stdout}`.trim().slice(-4000) || error.message));
      });
      // When git exits before it has read everything, its exit status tells why.
      child.stdin?.on('error', () => {}).end(input);
    });

export const fromNulList = (output: Buffer): string[] => output.toString().split('\0').slice(0, -1);
export const toNulList = (items: string[]): string => items.map((item) => `${item}\0`).join('');
