// An EngineLink to a project on another machine or in a container.
import { appVersion } from '../platform/app-paths.ts';
import type { Ask } from '../platform/askpass.ts';
import type { Connection } from '../protocol/engine-link.ts';
import { StreamLink } from '../protocol/link/stream-link.ts';
import { parseRemote, type RemoteProgress } from '../protocol/remote.ts';
import type { dialler } from './reach.ts';

export interface RemoteUser {
  progress(progress: RemoteProgress): void;
  /** Without it, `ssh` asks at the terminal. Any answer to a `confirm` but "no" means yes. */
  ask?: Ask;
  /** For Sightline's own questions, if they do not go to `ask`. */
  confirm?: Ask;
}

/** The losses that may pass by themselves. Any other ends the link, until the user tries again. */
const passing = new Set(['remote.cut', 'remote.unreachable', 'link.silent', 'link.closed']);

/** Calls wait until the link is up. The project is the one in the address, whatever `connection.root` says. */
export function remoteLink(address: string, connection: Connection, user: RemoteUser): StreamLink {
  const place = parseRemote(address);
  const there = { ...connection, root: place.path, options: { ...connection.options, project: undefined } };
  let reach: ReturnType<typeof dialler> | undefined;
  const link: StreamLink = new StreamLink({
    async dial(signal) {
      const reaching = await import('./reach.ts');
      reach ??= reaching.dialler(place);
      const { wire, root } = await reach({
        confirm: user.ask,
        ...user,
        signal,
        isRedial: link.status.state === 'down',
      });
      there.root = root;
      return wire;
    },
    connection: there,
    release: appVersion(),
    redials: ({ code }) => passing.has(code),
  });
  return link;
}
