// Where a page's connection really goes, once the engine has allowed its origin.
import type { LookupAddress } from 'node:dns';
import dns from 'node:dns/promises';
import net from 'node:net';
import os from 'node:os';
import ipaddr from 'ipaddr.js';
import { bareHost, type Route, routeTo } from '../../platform/network/proxies.ts';
import { loopbackPort } from '../../protocol/ports.ts';
import { Problem } from '../../protocol/problem.ts';

export interface Destination {
  url: URL;
  route: Route;
  /** The only addresses to which a direct connection may go. */
  addresses?: LookupAddress[];
}

const lookedUp = (addresses: string[]) => addresses.map((address) => ({ address, family: net.isIP(address) }));

/** `judged` are the addresses that the engine saw, so that a name cannot lead elsewhere a moment later. */
export async function destinationHere(url: URL, judged?: string[]): Promise<Destination> {
  const addresses = judged ?? (/(^|\.)localhost$/.test(bareHost(url)) ? ['127.0.0.1', '::1'] : []);
  return { url, route: await routeTo(url), addresses: lookedUp(addresses) };
}

/** An address that the whole internet can reach, and that is on none of this computer's own networks. */
function isPublic(text: string): boolean {
  const address = ipaddr.process(text);
  const networks = Object.values(os.networkInterfaces()).flatMap((all = []) => all.flatMap(({ cidr }) => cidr ?? []));
  const holdsIt = (cidr: string) => {
    const range = ipaddr.parseCIDR(cidr);
    return range[0].kind() === address.kind() && address.match(range);
  };
  return address.range() === 'unicast' && !networks.some(holdsIt);
}

/**
 * A remote project's engine is not trusted with this computer's networks, whatever it allows. Its loopback is reached
 * through `forward`, which returns a port here. Any other host is looked up here, and must be public.
 */
export async function destinationAfar(url: URL, forward: (port: number) => Promise<number>): Promise<Destination> {
  const port = loopbackPort(url.href);
  if (port !== undefined) return { url: new URL(`http://127.0.0.1:${await forward(port)}`), route: ['direct'] };
  const addresses = await dns.lookup(bareHost(url), { all: true }).catch(() => []);
  if (addresses.length > 0 && addresses.every(({ address }) => isPublic(address)))
    return { url, route: await routeTo(url), addresses };
  throw new Problem(
    'preview.private',
    `${url.host} is not a public address. A remote project's page reaches only its own machine's localhost and the internet.`,
  );
}
