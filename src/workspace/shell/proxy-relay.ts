// A Linux sandbox has no network. Its shell host listens where programs look for a proxy, and leads them to the filter.
import { once } from 'node:events';
import net from 'node:net';
import { pipeline } from 'node:stream';

export const proxyPorts = { http: 3128, socks: 1080 };
/** This variable gives a host the Unix socket of its network filter. */
export const proxySocketVariable = 'SIGHTLINE_PROXY_SOCKET';

export async function relayToProxy(path: string | undefined): Promise<void> {
  if (!path) return;
  const listen = (port: number, host: string) => {
    const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      const filter = net.connect({ path, allowHalfOpen: true });
      pipeline(client, filter, () => {});
      pipeline(filter, client, () => {});
    });
    return once(server.listen({ port, host, backlog: 4096 }), 'listening');
  };
  // Not every system has IPv6.
  const ports = Object.values(proxyPorts);
  await Promise.all(ports.flatMap((port) => [listen(port, '127.0.0.1'), listen(port, '::1').catch(() => {})]));
}
