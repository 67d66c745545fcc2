// The servers that a project's commands and terminals listen on, which its pages may reach without approval.
import { loopbackPort } from '../../protocol/ports.ts';
import type { Listener } from '../../workspace/shell/terminals.ts';

/** Another loopback address, such as 127.0.0.2, may have another program on the same port. */
const usualNames = /^(([\w.-]+\.)?localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])$/;

export const usualLoopbackPort = (url: URL): number | undefined =>
  usualNames.test(url.hostname) ? loopbackPort(url.href) : undefined;

/** A sandbox's port is forwarded to 127.0.0.1 alone. */
export const serverAt = (url: URL, servers: Listener[]): Listener | undefined =>
  servers.find(({ port, inSandbox }) => port === usualLoopbackPort(url) && !(inSandbox && url.hostname === '[::1]'));

/** A server prints the port that it has in its sandbox. If that was taken outside, it is reached under another number. */
export function asForwarded(url: URL, servers: Listener[], sessionId: string): URL {
  const wanted = usualLoopbackPort(url);
  const meant = (among: Listener[]) =>
    among.find(({ port }) => port === wanted) ?? among.find(({ inSandbox }) => wanted && inSandbox === wanted);
  const server = meant(servers.filter((one) => one.sessionId === sessionId)) ?? meant(servers);
  if (!server || server.port === wanted) return url;
  return Object.assign(new URL(url), { port: server.port });
}
