// Which of a folder's remotes takes pull requests, and which takes the branch.
import { fromNulList, gitIn, lineIfAny } from '../../platform/git.ts';
import { repositoryRoot } from '../../platform/repository.ts';
import { type Address, parseAddress } from './addresses.ts';
import { sshHostname } from './own-programs.ts';

export interface Remote {
  name: string;
  /** As git reaches it after `insteadOf` and an ssh alias, and as it is written. There is at least one. */
  addresses: [Address, ...Address[]];
}

export async function remotesOf(folder: string, writable: string[]): Promise<{ target?: Remote; source?: Remote }> {
  if (!repositoryRoot(folder)) return {};
  const git = gitIn(folder);
  const [listing, branch] = await Promise.all([
    git(['config', '--list', '-z']),
    lineIfAny(git(['symbolic-ref', '--short', '-q', 'HEAD'])),
  ]);
  const config = new Map(fromNulList(listing).map((entry) => entry.split('\n', 2) as [string, string]));
  const names = [...config.keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const firstOf = (...wanted: (string | undefined)[]) => wanted.find((name) => name && names.includes(name));

  async function read(name: string | undefined): Promise<Remote | undefined> {
    if (!name) return undefined;
    const urls = new Set([await lineIfAny(git(['remote', 'get-url', '--', name])), config.get(`remote.${name}.url`)]);
    const addresses: Address[] = [];
    for (const address of [...urls].flatMap((url) => parseAddress(url ?? '') ?? [])) {
      const hostname = address.web ? undefined : await sshHostname(address.hostname, writable);
      const behind =
        hostname && hostname !== address.hostname ? [{ ...address, hostname, origin: `https://${hostname}` }] : [];
      // A name with a dot is more likely the site's own than whatever ssh connects to.
      addresses.push(...(/\.[a-z]+$/.test(address.hostname) ? [address, ...behind] : [...behind, address]));
    }
    const [first, ...rest] = addresses;
    return first && { name, addresses: [first, ...rest] };
  }

  const ofBranch = (key: string) => config.get(`branch.${branch}.${key}`);
  const pushed = firstOf(
    ofBranch('pushremote'),
    config.get('remote.pushdefault'),
    ofBranch('remote'),
    'origin',
    names[0],
  );
  // `gh repo set-default` leaves this mark.
  const chosen = names.find((name) => config.get(`remote.${name}.gh-resolved`) === 'base');
  const base = firstOf(chosen, 'upstream', 'origin');
  const [source, target] = await Promise.all([read(pushed), base === pushed ? undefined : read(base)]);
  const onOneHost = target?.addresses.some(({ hostname }) =>
    source?.addresses.some((own) => own.hostname === hostname),
  );
  return onOneHost ? { target, source } : { target: source ?? target };
}
