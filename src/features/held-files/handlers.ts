import type { heldCommands } from '../../protocol/commands/held-files.ts';
import { acceptHeld, listHeld, restoreHeld } from '../../safety/held-files/review.ts';
import type { Caller, Handlers } from '../caller.ts';

const rootsOf = ({ project }: Caller, sessionId?: string): [string, string] => [
  project.workdirOf(sessionId).root,
  project.root,
];

/** Rules, trust and servers may all follow from the decision. */
const announce = ({ broadcast }: Caller) => broadcast({ channel: 'stale', topic: 'extensions' });

export const heldHandlers: Handlers<typeof heldCommands> = {
  'held.list': ({ sessionId }, caller) => listHeld(caller.home, rootsOf(caller, sessionId)),

  'held.accept': ({ sessionId, tokens }, caller) =>
    acceptHeld(caller.home, rootsOf(caller, sessionId), tokens).finally(() => announce(caller)),

  'held.restore': async ({ sessionId, tokens }, caller) => ({
    folder: await restoreHeld(caller.home, rootsOf(caller, sessionId), tokens).finally(() => announce(caller)),
  }),
};
