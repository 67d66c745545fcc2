// Runs a program in a shell host on pipes instead of a terminal, and carries its bytes over the host's channel.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { trySignal } from './process-tree.ts';

export interface ProgramRequest {
  file: string;
  args: string[];
  cwd: string;
  /** Laid over the host's own environment. */
  env: Record<string, string>;
}

/** How a program ended. `said` is the end of what it wrote to its standard error. */
export interface ProgramEnd {
  code?: number;
  said: string;
}

const windows = process.platform === 'win32';

export class HostedProgram {
  readonly #started = Promise.withResolvers<void>();
  #child?: ChildProcessWithoutNullStreams;

  async run({ file, args, cwd, env }: ProgramRequest, output: (base64: string) => Promise<void>): Promise<ProgramEnd> {
    const { default: spawn } = await import('cross-spawn');
    const child = spawn(file, args, { cwd, env, detached: !windows, windowsHide: true });
    this.#child = child;
    let said = '';
    child.stdin.on('error', () => {});
    child.stderr.on('data', (data) => {
      said = (said + data).slice(-2000);
    });
    // What it has started may hold the pipes open.
    child.on('exit', () => this.kill());
    child.on('error', (error) => {
      said = error.message;
    });
    const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
    this.#started.resolve();
    for await (const chunk of child.stdout) await output(chunk.toString('base64'));
    return { code: (await closed) ?? undefined, said };
  }

  async feed(base64: string): Promise<void> {
    await this.#started.promise;
    this.#child?.stdin.write(base64, 'base64');
  }

  kill(): void {
    const pid = this.#child?.pid;
    if (pid) trySignal(windows ? pid : -pid, 'SIGKILL');
  }
}
