import type { heldCommands } from '../../protocol/commands/held-files.ts';
import { acceptHeld, listHeld, restoreHeld } from '../../safety/held-files/accept-or-restore.ts';
import { allRecords } from '../../safety/held-files/record.ts';
import type { Caller, Handlers } from '../caller.ts';

const rootsOf = ({ project }: Caller, sessionId?: string): [string, string] => [
  project.workdirOf(sessionId).root,
  project.root,
];

/** Accepting or restoring a file may change the rules, the trust and the MCP servers that are in force. */
const announce = ({ broadcast }: Caller) => broadcast({ channel: 'stale', topic: 'extensions' });

export const heldHandlers: Handlers<typeof heldCommands> = {
  'held.list': ({ sessionId }, caller) => listHeld(caller.home, rootsOf(caller, sessionId)),

  'held.accept': ({ sessionId, tokens }, caller) =>
    acceptHeld(caller.home, rootsOf(caller, sessionId), tokens).finally(() => announce(caller)),

  'held.restore': async ({ sessionId, tokens }, caller) => ({
    folder: await restoreHeld(caller.home, rootsOf(caller, sessionId), tokens).finally(() => announce(caller)),
  }),

  'held.listAt': ({ root }, { home }) => listHeld(home, [root]),

  'held.acceptAt': ({ root, tokens }, { home }) => acceptHeld(home, [root], tokens),

  'held.restoreAt': async ({ root, tokens }, { home }) => ({ folder: await restoreHeld(home, [root], tokens) }),

  'held.recordedAt': ({ root }, { home }) => Object.keys(allRecords(home).find((one) => one.root === root)?.held ?? {}),
};
