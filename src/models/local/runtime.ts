// Which program the model runner is started with.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { loginEnvironment } from '../../platform/login-environment.ts';
import { findProgram } from '../../platform/shell-programs.ts';

export interface Runtime {
  program: string;
  /** What may go wrong on it, and the way out. */
  warning?: string;
}

const oldestNode = 20;

async function isUsable(node: string): Promise<boolean> {
  const { stdout } = await promisify(execFile)(node, ['--version'], { timeout: 10_000 }).catch(() => ({ stdout: '' }));
  return Number.parseInt(stdout.slice(1), 10) >= oldestNode;
}

/**
 * On Linux, Electron's allocator replaces malloc and ends the process on an aligned block of 1 GiB or more, which is
 * how llama.cpp holds weights and context on a CPU. So the user's own Node is preferred there.
 */
export async function findRuntime(): Promise<Runtime> {
  if (!process.versions.electron || process.platform !== 'linux') return { program: process.execPath };
  const inherited = findProgram('node');
  if (inherited && (await isUsable(inherited))) return { program: inherited };
  const atLogin = findProgram('node', (await loginEnvironment()).PATH);
  if (atLogin && (await isUsable(atLogin))) return { program: atLogin };
  return {
    program: process.execPath,
    warning: `On Linux, a model that needs over 1 GB outside a GPU runs only if Node.js ${oldestNode} or later is installed, and none was found. Install it, or use Ollama.`,
  };
}
