import type { forgeCommands } from '../../protocol/commands/forges.ts';
import { siteOfRepository } from '../../protocol/forge.ts';
import type { Handlers } from '../caller.ts';
import { dropKeptText } from '../pull-requests/known-pulls.ts';
import { listAccounts, removeAccount } from './accounts.ts';
import { foldersOf, forgeStanding } from './open-forge.ts';
import { remotesOf } from './remotes.ts';
import { signIn } from './sign-in.ts';

export const forgeHandlers: Handlers<typeof forgeCommands> = {
  async 'forge.standing'({ sessionId }, { project, keys }) {
    const standing = await forgeStanding(project, project.workdirOf(sessionId).root);
    // Only here does Sightline learn that the user has signed out of `gh`.
    const lacksLogin = standing.state === 'signed-out' || standing.state === 'other';
    dropKeptText(keys.home, lacksLogin ? siteOfRepository(standing.repository) : undefined);
    return standing;
  },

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
    dropKeptText(keys.home, url);
    broadcast({ channel: 'stale', topic: 'forge' });
  },
};
