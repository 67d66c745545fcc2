// From a folder to its forge.
import { topOf } from '../../platform/repository.ts';
import type { ForgeKind, ForgeRepository, ForgeStanding } from '../../protocol/forge.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Project } from '../projects/project.ts';
import { listAccounts, serves, siteOf, tokenOf } from './accounts.ts';
import { type Address, gitHubOrigin, kindByName, linkedPage, ownerAndName } from './addresses.ts';
import type { Forge, Login } from './forge.ts';
import { giteaForge } from './gitea.ts';
import { ghLogin } from './own-programs.ts';
import { remotesOf } from './remotes.ts';

/** Where the agent may write. */
export const foldersOf = ({ root }: Project, folder: string): string[] => [root, topOf(root), folder];

/** The remote only chooses among the logins. Each token stays with the server that it was given for. */
async function locate(project: Project, folder: string): Promise<{ standing: ForgeStanding; login?: Login }> {
  const { keys } = project.workdir;
  const writable = foldersOf(project, folder);
  const { target, source } = await remotesOf(folder, writable);
  if (!target) return { standing: { state: 'no-remote' } };
  const { addresses } = target;

  const repositoryAt = (address: Address, pageOf: (address: Address) => string): ForgeRepository => {
    const url = pageOf(address);
    const own = source?.addresses.find(({ hostname }) => hostname === address.hostname);
    const fork = own && pageOf(own) !== url ? { ...ownerAndName(own), url: pageOf(own) } : undefined;
    return { url, host: new URL(url).host, ...ownerAndName(address), remote: target.name, ...(fork && { fork }) };
  };
  const on = (site: string, address: Address) =>
    repositoryAt(address, ({ parts }) => [site, ...parts.slice(-2)].join('/'));
  const ready = (kind: ForgeKind, site: string, address: Address, token: string, user?: string) => ({
    standing: { state: 'ready' as const, kind, repository: on(site, address) },
    login: { site, token, user },
  });
  const signedOut = (kind: ForgeKind, site: string, address: Address, advice: string) => ({
    standing: { state: 'signed-out' as const, kind, repository: on(site, address), advice },
  });
  const giteaSignedOut = (site: string, address: Address) =>
    signedOut('gitea', site, address, `Sign in to ${new URL(site).host} with a token, in the Changes tab.`);

  for (const address of addresses) {
    const account = listAccounts(keys).find((each) => serves(each, address));
    if (!account) continue;
    const token = await tokenOf(keys, account);
    return token ? ready('gitea', account.url, address, token, account.login) : giteaSignedOut(account.url, address);
  }

  let hasGh = true;
  for (const address of addresses.filter((each) => each.parts.length === 2 && !linkedPage(each).service)) {
    const site = gitHubOrigin(address);
    const { installed, token } = await ghLogin(new URL(site).host, writable);
    hasGh = installed;
    if (!token) continue;
    keys.used.add(token);
    return ready('github', site, address, token);
  }

  const address = addresses.find((each) => kindByName(each) || linkedPage(each).service) ?? addresses[0];
  const kind = kindByName(address);
  if (kind === 'gitea') return giteaSignedOut(siteOf(address), address);
  if (kind === 'github') {
    const site = gitHubOrigin(address);
    const command = `"gh auth login --hostname ${new URL(site).host}"`;
    const advice = hasGh ? `Run ${command} in a terminal.` : `Install GitHub's program gh, and run ${command}.`;
    return signedOut(kind, site, address, advice);
  }
  const repository = repositoryAt(address, (each) => linkedPage(each).url);
  return { standing: { state: 'other', repository, service: linkedPage(address).service } };
}

/** It asks git and `gh`, and makes no request. */
export const forgeStanding = async (project: Project, folder: string): Promise<ForgeStanding> =>
  (await locate(project, folder)).standing;

/** Throws a Problem unless the folder's forge is ready. Open it afresh for each command, since the login may change. */
export async function openForge(project: Project, folder: string): Promise<Forge> {
  const { standing, login } = await locate(project, folder);
  if (standing.state === 'no-remote') {
    throw new Problem('forge.missing', 'This folder has no remote on a forge. Add one with "git remote add".');
  }
  const { host } = standing.repository;
  if (standing.state === 'signed-out') {
    throw new Problem('forge.signed-out', `You are not signed in to ${host}. ${standing.advice}`);
  }
  if (standing.state === 'other' || !login) {
    const way = 'For Gitea or Forgejo, sign in from the Changes tab. For GitHub Enterprise, run "gh auth login".';
    throw new Problem('forge.signed-out', `Sightline has no login for ${host}. ${way}`);
  }
  const forge =
    standing.kind === 'github'
      ? (await import('./github.ts')).gitHubForge(standing.repository, login)
      : giteaForge(standing.repository, login);
  // A job may print a secret that this machine has too.
  const { secrets } = project.workdirs.at(folder);
  return {
    ...forge,
    async log(pull, checkId) {
      const log = await forge.log(pull, checkId);
      return log && (await secrets.redactor())(log);
    },
  };
}
