// Which proxy a request goes through: the one in Settings, else the environment's, else the system's.
import dns from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import { inNetworkSettings, isSocks, noProxyAtAll, parseProxy, type WrittenProxy } from '../../protocol/network.ts';
import { Problem } from '../../protocol/problem.ts';
import { environmentSettled, variableSource } from '../login-environment.ts';
import { type NetworkSnapshot, sources } from './sources.ts';

export interface ProxyServer extends WrittenProxy {
  /** Where it was named, in words that follow "from". */
  source: string;
}

/** The ways to a host, in the order in which they are tried. Only a proxy script gives more than one. */
export type Route = [Way, ...Way[]];
export type Way = ProxyServer | 'direct';

const direct: Route = ['direct'];
const systemSource = "the system's settings";
/** Stands for the internet where one answer must serve for all hosts. It is never contacted. */
const anySite = new URL('https://example.com');

/** As with curl, the name in lower case comes first. */
const setVariable = (...names: string[]) =>
  names.flatMap((name) => [name, name.toUpperCase()]).find((name) => process.env[name]?.trim());

const addressIn = (host: string) => (ipaddr.isValid(host) ? ipaddr.process(host) : undefined);
export const bareHost = ({ hostname }: URL): string => hostname.replace(/^\[|\]$|\.$/g, '');

const isOnThisLink = (host: string) =>
  /(^|\.)localhost$/.test(host) || ['loopback', 'linkLocal', 'unspecified'].includes(addressIn(host)?.range() ?? '');

async function isOnThisNetwork(host: string): Promise<boolean> {
  const address = addressIn(host);
  if (address) return address.range() !== 'unicast';
  if (/^[^.]+$|\.(local|internal)$/.test(host)) return true;
  const found = await dns.lookup(host, { all: true }).catch(() => []);
  return found.some(({ address }) => addressIn(address)?.range() !== 'unicast');
}

const directHosts = (): string[] =>
  [sources.settings?.()?.noProxy, process.env[setVariable('no_proxy') ?? '']]
    .flatMap((list) => list?.toLowerCase().split(/[\s,;]+/) ?? [])
    .filter(Boolean);

/** An entry is `*`, a range of addresses, or a host with any port. A name covers its subdomains. */
function covers(entry: string, url: URL): boolean {
  const host = bareHost(url);
  const address = addressIn(host);
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return address?.kind() === range[0].kind() && address.match(range);
  }
  const [, name = entry, port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  if (/^(\d+\.)*\*$/.test(name)) return name === '*' || Boolean(address && host.startsWith(name.slice(0, -1)));
  return address ? String(addressIn(name)) === String(address) : `.${host}`.endsWith(name.replace(/^\*?\.?/, '.'));
}

/** The value is never quoted, since it may hold a password. */
function usable(text: string, source: string): ProxyServer {
  const proxy = parseProxy(text);
  if (proxy) return { ...proxy, source };
  const fault = 'is not an address such as http://proxy.example.com:8080. Correct it, or name a proxy';
  const way = `${inNetworkSettings}, or write "${noProxyAtAll}" there to connect directly`;
  throw new Problem('network.setup', `The proxy from ${source} ${fault} ${way}.`);
}

/** Returns each way as it is written. Where the script allows a direct connection, that is `noProxyAtAll`. */
async function systemWays(url: URL): Promise<string[]> {
  const answer = (await sources.systemProxy?.(url.href)) || 'DIRECT';
  return answer.split(';').map((way) => {
    const [kind = '', address] = way.trim().split(/\s+/);
    return kind === 'DIRECT' ? noProxyAtAll : `${kind === 'PROXY' ? 'http' : kind}://${address}`;
  });
}

async function writtenWays(url: URL): Promise<{ ways: string[]; source: string }> {
  const chosen = sources.settings?.()?.proxy?.trim().toLowerCase();
  if (chosen) return { ways: [chosen], source: 'Settings' };
  const variable = setVariable(url.protocol.replace(':', '_proxy'), 'all_proxy');
  if (variable) return { ways: [process.env[variable] ?? ''], source: variableSource(variable) };
  return { ways: await systemWays(url), source: systemSource };
}

const routeOf = ({ ways, source }: { ways: string[]; source: string }) =>
  ways.map((way) => (way === noProxyAtAll ? 'direct' : usable(way, source))) as Route;

/** Throws a Problem when the proxy that is set cannot be used, so that nothing goes round it unnoticed. */
export async function routeTo(url: URL): Promise<Route> {
  const host = bareHost(url);
  if (isOnThisLink(host)) return direct;
  await environmentSettled();
  if (directHosts().some((entry) => covers(entry, url))) return direct;
  const written = await writtenWays(url);
  if (written.ways[0] === noProxyAtAll) return direct;
  // A model's server next door is seldom listed in NO_PROXY, and a proxy would read its key.
  return url.protocol === 'http:' && (await isOnThisNetwork(host)) ? direct : routeOf(written);
}

/** The proxy that serves the internet at large, if any. */
export async function usualProxy(): Promise<ProxyServer | undefined> {
  await environmentSettled();
  const [first] = directHosts().includes('*') ? direct : routeOf(await writtenWays(anySite));
  return first === 'direct' ? undefined : first;
}

export const loginFor = async ({ origin, login }: ProxyServer): Promise<string | undefined> =>
  login ?? sources.savedLogin?.(origin);

export async function snapshotFor(url: URL): Promise<NetworkSnapshot> {
  const proxies = (await routeTo(url)).filter((way) => way !== 'direct');
  const logins = await Promise.all(proxies.map(async (proxy) => [proxy.origin, await loginFor(proxy)]));
  const systemProxy = proxies.length > 0 ? await sources.systemProxy?.(url.href) : undefined;
  return { settings: sources.settings?.(), systemProxy, logins: Object.fromEntries(logins) };
}

export interface FixedProxies {
  /** Each is a URL with its login, or empty for none. */
  http: string;
  https: string;
  noProxy: string;
}

const linkLocal = ['169.254.0.0/16', 'fe80::/10'];
const privateNetworks = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7', 'local'];

/** The HTTP proxies for a program that takes one of each kind, and can follow no script. */
export async function fixedProxies(): Promise<FixedProxies> {
  await environmentSettled();
  const unproxied = new Set([...directHosts(), ...linkLocal]);
  const addressFor = async (protocol: string) => {
    const [way] = routeOf(await writtenWays(new URL(`${protocol}//${anySite.host}`)));
    if (way === 'direct' || isSocks(way)) return '';
    // The system does not list its exceptions, which nearly always hold these.
    if (way.source === systemSource) for (const network of privateNetworks) unproxied.add(network);
    const login = (await loginFor(way))?.split(/:(.*)/s, 2).map(encodeURIComponent).join(':');
    return login ? way.origin.replace('://', () => `://${login}@`) : way.origin;
  };
  return { http: await addressFor('http:'), https: await addressFor('https:'), noProxy: [...unproxied].join() };
}

/** The logins in the environment's proxies, as they are written and as they are sent, to be kept out of all output. */
export const proxySecrets = (): string[] =>
  Object.entries(process.env).flatMap(([name, value = '']) => {
    const written = /^(https?|all)_proxy$/i.test(name) && /^(?:\w+:\/\/)?(.*:.*)@/.exec(value)?.[1];
    if (!written) return [];
    const proxy = parseProxy(value);
    const sent = proxy?.login || written;
    // With its neighbours, even a short login is long enough to be told from ordinary text.
    const inPlace = value.slice(value.indexOf(written)).trim();
    return [written.length < 12 ? inPlace : written, sent.replace(/^.*?:/, ''), Buffer.from(sent).toString('base64')];
  });
