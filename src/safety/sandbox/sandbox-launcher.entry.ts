// Starts one shell host inside the sandbox, and runs its network filter. The library is one object per process, so
// each host has a launcher of its own. The host inherits the standard streams and talks to the engine directly.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
// The package's index would also load its schemas, which takes 60 ms.
import { SandboxManager } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-manager.js';
import { rgPath } from '@vscode/ripgrep';
import { entryPath } from '../../workspace/app-paths.ts';
import type { Answer, Launch, Question } from './launch.ts';

const answers = new Map<string, (allowed: boolean) => void>();
const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

function ask({ host, port }: { host: string; port?: number }): Promise<boolean> {
  const question: Question = { id: randomUUID(), host, port };
  return new Promise((resolve) => {
    answers.set(question.id, resolve);
    process.send?.(question);
  });
}

async function runHost(launch: Launch): Promise<void> {
  const config = { ...launch.config, ripgrep: { command: rgPath } } as SandboxRuntimeConfig;
  await SandboxManager.initialize(config, ask);
  const command = `exec ${quoted(process.execPath)} ${quoted(entryPath('shell-host'))}`;
  const { argv } = await SandboxManager.wrapWithSandboxArgv(command);
  const [file = '', ...args] = argv;
  const host = spawn(file, args, { stdio: 'inherit' });
  await new Promise((resolve, reject) => host.on('exit', resolve).on('error', reject));
}

process.once('message', async (launch: Launch) => {
  process.on('message', ({ id, allowed }: Answer) => {
    answers.get(id)?.(allowed);
    answers.delete(id);
  });
  await runHost(launch).catch((error: Error) => console.error(error.message));
  await SandboxManager.reset();
  // With the engine gone, nobody else will remove the temporary folder.
  if (!process.connected) fs.rmSync(launch.scratch, { recursive: true, force: true });
  process.exit();
});
