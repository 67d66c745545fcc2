import { checkedKey } from '../../models/keys.ts';
import type { forgeCommands } from '../../protocol/commands/forges.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Handlers } from '../caller.ts';
import { listAccounts, removeAccount, saveAccount } from './accounts.ts';
import { isLoopback } from './addresses.ts';
import { forgeStanding } from './open-forge.ts';

function checkedSite(typed: string, plainHttp = false): string {
  const url = URL.parse(typed.includes('://') ? typed : `https://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Problem('forge.address', "Enter the address of the server's front page, such as https://codeberg.org.");
  }
  if (url.protocol === 'http:' && !isLoopback(url.hostname) && !plainHttp) {
    const risk = `Anyone on the way to ${url.host} could read a token that is sent over http.`;
    throw new Problem('forge.plain-http', `${risk} Use https, or agree to send it unencrypted.`);
  }
  return `${url.origin}${url.pathname.replace(/(\/api\/v1)?\/*$/, '')}`;
}

export const forgeHandlers: Handlers<typeof forgeCommands> = {
  'forge.standing': ({ sessionId }, { project }) => forgeStanding(project, project.workdirOf(sessionId).root),

  'forge.accounts': (_, { keys }) => listAccounts(keys).map(({ url, login }) => ({ url, login })),

  async 'forge.signIn'({ url: typed, token: pasted, plainHttp }, { keys, broadcast }) {
    const url = checkedSite(typed, plainHttp);
    const token = checkedKey(pasted, 'The token');
    await saveAccount(keys, { url, login: '' }, token);
    broadcast({ channel: 'stale', topic: 'forge' });
    return { url, login: '' };
  },

  async 'forge.signOut'({ url }, { keys, broadcast }) {
    await removeAccount(keys, url);
    broadcast({ channel: 'stale', topic: 'forge' });
  },
};
