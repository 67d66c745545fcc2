import type { forgeCommands } from '../../protocol/commands/forges.ts';
import type { Handlers } from '../caller.ts';
import { listAccounts, removeAccount } from './accounts.ts';
import { foldersOf, forgeStanding } from './open-forge.ts';
import { remotesOf } from './remotes.ts';
import { signIn } from './sign-in.ts';

export const forgeHandlers: Handlers<typeof forgeCommands> = {
  'forge.standing': ({ sessionId }, { project }) => forgeStanding(project, project.workdirOf(sessionId).root),

  'forge.accounts': (_, { keys }) => listAccounts(keys).map(({ url, login }) => ({ url, login })),

  async 'forge.signIn'({ forFolder, sessionId, ...typed }, caller) {
    const folder = forFolder && caller.project.workdirOf(sessionId).root;
    const remote = folder ? (await remotesOf(folder, foldersOf(caller.project, folder))).target : undefined;
    const account = await signIn(caller.keys, typed, remote);
    caller.broadcast({ channel: 'stale', topic: 'forge' });
    return account;
  },

  async 'forge.signOut'({ url }, { keys, broadcast }) {
    await removeAccount(keys, url);
    broadcast({ channel: 'stale', topic: 'forge' });
  },
};
