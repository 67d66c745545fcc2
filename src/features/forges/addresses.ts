// What the address of a git remote says about its host.
import type { ForgeKind, LinkedService } from '../../protocol/forge.ts';

export interface Address {
  /** The site as a browser would reach it, if it is at the top of this host. ssh's port is no part of it. */
  origin: string;
  hostname: string;
  /** False for ssh and git's own protocol, whose host may be an alias and whose path lacks the site's subpath. */
  web: boolean;
  /** Without `.git`. */
  parts: string[];
}

/** A part goes into the paths of an API, so it holds nothing that could lead elsewhere. */
const isPlainPart = (part: string) => /^(?!\.+$)([\w.~+-]|%(20|[89a-f][0-9a-f]))+$/i.test(part);

/** Undefined for a local path. A user's name or password in the address is dropped. */
export function parseAddress(remote: string): Address | undefined {
  const scp = /^(?:[^@/]+@)?(\[[^\]]+\]|[^:/\\]{2,}):(?!\/\/|:)\/?(.+)$/.exec(remote);
  const url = URL.parse(scp ? `ssh://${scp[1]}/${scp[2]}` : remote);
  if (!url || !/^(https?|ssh|git|git\+ssh|ssh\+git):$/.test(url.protocol)) return undefined;
  const parts = url.pathname
    .replace(/(\.git)?\/*$/, '')
    .split('/')
    .filter(Boolean);
  const hostname = url.hostname.toLowerCase();
  if (!/^(\w[\w.-]*|\[[\da-f:]+\])$/.test(hostname) || parts.length < 2 || !parts.every(isPlainPart)) return undefined;
  const web = url.protocol.startsWith('http');
  return { origin: web ? url.origin : `https://${hostname}`, hostname, web, parts };
}

export const ownerAndName = ({ parts }: Address) => ({ owner: parts.at(-2) ?? '', name: parts.at(-1) ?? '' });

export const isLoopback = (hostname: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** GitHub is reached over TLS whatever the remote says, and on one host whatever name ssh uses for it. */
export function gitHubOrigin({ origin, hostname }: Address): string {
  if (/(^|\.)github\.com$/.test(hostname)) return 'https://github.com';
  return isLoopback(hostname) ? origin : origin.replace(/^http:/, 'https:');
}

/** A guess from the host's name. It only chooses a link and advice, never where a token goes. */
export function kindByName({ hostname }: Address): ForgeKind | undefined {
  if (/(^|\.)(github\.com|ghe\.com)$|^(github|ghe)\./.test(hostname)) return 'github';
  return /^codeberg\.org$|(^|\.)(gitea|forgejo)\./.test(hostname) ? 'gitea' : undefined;
}

/** The repository's page on a host that gets only a link. */
export function linkedPage({ origin, hostname, web, parts }: Address): { url: string; service?: LinkedService } {
  const url = `${origin}/${parts.join('/')}`;
  if (/^(ssh\.dev\.azure|vs-ssh\.visualstudio)\.com$/.test(hostname)) {
    const [, organisation, project, name] = parts;
    return { url: `https://dev.azure.com/${organisation}/${project}/_git/${name}`, service: 'Azure DevOps' };
  }
  if (parts.includes('_git')) return { url, service: 'Azure DevOps' };
  if (/(^|\.)gitlab\./.test(hostname)) return { url: url.replace('//altssh.', '//'), service: 'GitLab' };
  if (/(^|\.)bitbucket\.org$/.test(hostname)) return { url: url.replace('//altssh.', '//'), service: 'Bitbucket' };
  if (web ? parts.at(-3) === 'scm' : hostname.startsWith('bitbucket.')) {
    const [project = '', name] = parts.slice(-2);
    const owner = project.startsWith('~') ? `users/${project.slice(1)}` : `projects/${project}`;
    return { url: [origin, ...parts.slice(0, -3), owner, 'repos', name].join('/'), service: 'Bitbucket Server' };
  }
  return { url };
}
