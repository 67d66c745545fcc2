// One dial: log in, install what is lacking, and join the engine there.

import type { Ask } from '../platform/askpass.ts';
import { thisBuild } from '../platform/build.ts';
import type { Wire } from '../protocol/link/wire.ts';
import { Problem } from '../protocol/problem.ts';
import type { RemotePlace } from '../protocol/remote.ts';
import { containerShell } from './containers.ts';
import type { Errand } from './downloads.ts';
import { serveOrSurvey } from './far-scripts.ts';
import type { FarShell } from './far-shell.ts';
import { sshShell } from './ssh.ts';

export interface Dial extends Errand {
  ask?: Ask;
  confirm?: Ask;
  isRedial: boolean;
}

/** Node and the build. */
const mostInstalls = 2;

async function joinEngine(shell: FarShell, host: string, build: string, dial: Dial): Promise<Wire> {
  const giveUp = () => shell.kill();
  dial.signal.addEventListener('abort', giveUp);
  try {
    dial.signal.throwIfAborted();
    for (let installs = 0; ; installs++) {
      const facts = await shell.run(serveOrSurvey(build, shell.mark));
      if (facts.serving) return shell.wire();
      if (installs === mostInstalls)
        throw new Problem(
          'remote.install',
          `Sightline does not start on ${host}. Remove ${facts.folder} there, and connect again.`,
        );
      const { installNext } = await import('./install.ts');
      await installNext({ ...dial, shell, host, facts });
    }
  } catch (error) {
    giveUp();
    throw error;
  } finally {
    dial.signal.removeEventListener('abort', giveUp);
  }
}

/** Returns what dials the place. `root` is the project's folder there. */
export function dialler(place: RemotePlace): (dial: Dial) => Promise<{ wire: Wire; root: string }> {
  const { kind, host, path } = place;
  // A rebuild on this computer must not move a link away from the engine that runs its turns.
  const build = thisBuild().id;
  let devContainer: Awaited<ReturnType<typeof import('./dev-container.ts').devContainerUp>> | undefined;
  return async (dial) => {
    if (kind === 'devcontainer') {
      // A redial does not start a container that the user has stopped.
      if (!devContainer || !dial.isRedial)
        devContainer = await (await import('./dev-container.ts')).devContainerUp(path, dial);
      const wire = await joinEngine(await containerShell(devContainer), devContainer.name, build, dial);
      return { wire, root: devContainer.root };
    }
    dial.progress({ text: `Connecting to ${host}` });
    const shell = await (kind === 'ssh'
      ? sshShell(place, dial.ask, dial.isRedial)
      : containerShell({ program: kind, id: host, name: host }));
    return { wire: await joinEngine(shell, host, build, dial), root: path };
  };
}
