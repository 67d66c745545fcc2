// Starts a folder's dev container with the official CLI.
import { once } from 'node:events';
import path from 'node:path';
import readline from 'node:readline';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import { z } from 'zod';
import type { Ask } from '../platform/askpass.ts';
import { type Environment, loginEnvironment } from '../platform/login-environment.ts';
import { projectRoot } from '../platform/paths.ts';
import { Problem } from '../protocol/problem.ts';
import type { Container } from './containers.ts';
import { expectConsent } from './dev-container-consent.ts';
import type { Errand } from './downloads.ts';
import { lastLines } from './far-shell.ts';

const resultSchema = z.union([
  z.object({ containerId: z.string().regex(/^\w+$/), remoteWorkspaceFolder: z.string() }),
  z.object({ message: z.string() }),
]);

const isInstalled = (program: string, env: Environment) =>
  once(spawn(program, ['--version'], { env, stdio: 'ignore' }), 'close').then(
    ([code]) => code === 0,
    () => false,
  );

function resultIn(printed: string) {
  try {
    return resultSchema.parse(JSON.parse(printed.trim().split('\n').at(-1) ?? ''));
  } catch {
    return { message: 'It gave no result.' };
  }
}

/** It builds and starts the container if need be, and so runs what the folder's devcontainer.json says. */
export async function devContainerUp(
  given: string,
  { signal, progress, confirm }: Errand & { confirm?: Ask },
): Promise<Container & { root: string }> {
  const folder = projectRoot(given.replace(/^\/(?=[a-z]:)/i, ''));
  const name = `the dev container of ${path.basename(folder)}`;
  const env = await loginEnvironment();
  const [hasCli, hasDocker, hasPodman] = await Promise.all(
    ['devcontainer', 'docker', 'podman'].map((program) => isInstalled(program, env)),
  );
  if (!hasCli)
    throw new Problem(
      'remote.program',
      'Dev containers need their official CLI. Install it with `npm install -g @devcontainers/cli`.',
    );
  if (!hasDocker && !hasPodman)
    throw new Problem(
      'remote.program',
      'Dev containers need Docker or Podman, and neither is on this computer’s PATH.',
    );
  const program = hasDocker ? 'docker' : 'podman';
  await expectConsent(folder, confirm, signal);
  progress({ text: `Starting ${name}` });
  const args = ['--workspace-folder', folder, '--docker-path', program];
  const child = spawn('devcontainer', ['up', ...args], { env, signal, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  readline.createInterface(child.stderr).on('line', (line) => {
    const said = lastLines(stripVTControlCharacters(line).replace(/^\[[^\]]*\] /, ''));
    if (!said || said.startsWith('at ')) return;
    log = lastLines(`${log}\n${said.slice(0, 200)}`, 8);
    progress({ text: `Starting ${name}: ${said.slice(0, 100)}` });
  });
  const [printed] = await Promise.all([text(child.stdout), once(child, 'close')]);
  const result = resultIn(printed);
  if ('message' in result)
    throw new Problem('remote.container', `Starting ${name} failed. ${result.message.slice(0, 200)}\n${log}`.trim());
  const { containerId: id, remoteWorkspaceFolder: root } = result;
  // The CLI's own `exec` takes on the definition's `remoteUser` and `remoteEnv`.
  return { program, name, id, root, exec: ['devcontainer', 'exec', ...args, '--container-id', id] };
}
