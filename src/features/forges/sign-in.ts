// Signing in to a Gitea or a Forgejo.
import { z } from 'zod';
import { checkedKey, type Keys } from '../../models/keys.ts';
import type { ForgeAccount } from '../../protocol/forge.ts';
import { Problem } from '../../protocol/problem.ts';
import { aliasOf, listAccounts, saveAccount, serves } from './accounts.ts';
import { isLoopback, ownerAndName } from './addresses.ts';
import { unlessMissing } from './common-shapes.ts';
import { giteaApi, shapes } from './gitea-api.ts';
import type { Remote } from './remotes.ts';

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

/**
 * Stores a token once the server has accepted it. That it may write cannot be checked without writing.
 * The server must have the repository of `remote`, and from then on serves all remotes on that host.
 */
export async function signIn(
  keys: Keys,
  typed: { url: string; token: string; plainHttp?: boolean },
  remote?: Remote,
): Promise<ForgeAccount> {
  const url = checkedSite(typed.url, typed.plainHttp);
  const token = checkedKey(typed.token, 'The token');
  const { get } = giteaApi({ site: url, token });
  const user = await unlessMissing(get('/user', shapes.user));
  if (!user) {
    throw new Problem('forge.address', `There is no Gitea or Forgejo at ${url}. Enter the address of its front page.`);
  }
  keys.used.add(token);
  await Promise.all(['/repos/search', '/repos/issues/search'].map((route) => get(route, z.unknown(), { limit: '1' })));
  const account = { ...listAccounts(keys).find((each) => each.url === url), url, login: user.login };
  if (remote) {
    const [address] = remote.addresses;
    const { owner, name } = ownerAndName(address);
    if (!(await unlessMissing(get(`/repos/${owner}/${name}`, shapes.repository)))) {
      const cause = `${url} has no repository ${owner}/${name} that ${user.login} may see with this token.`;
      throw new Problem(
        'forge.missing',
        `${cause} Check the address, and that the token reaches private repositories.`,
      );
    }
    if (!serves(account, address)) account.aliases = [...(account.aliases ?? []), aliasOf(address)];
  }
  await saveAccount(keys, account, token);
  return { url, login: user.login };
}
