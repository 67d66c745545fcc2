// Fetches a URL, one permitted hop at a time.
import type { LookupAddress } from 'node:dns';
import dns from 'node:dns/promises';
import type { Response } from 'undici';
import { type Route, routeTo } from '../../platform/network/proxies.ts';
import { userAgent } from '../../platform/network.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { Action } from '../../safety/policy/actions.ts';
import { isPrivateHost } from '../../safety/policy/hosts.ts';
import { type ToolContext, ToolError } from '../tool.ts';

export interface Download {
  url: URL;
  status: number;
  contentType: string;
  bytes: Buffer;
  /** It went on past the size limit. */
  cut: boolean;
}

export interface Limits {
  bytes: number;
  /** For each hop and for the conversion. Time spent waiting for the user does not count. */
  seconds: number;
}

const mostRedirects = 10;
const headers = { accept: 'text/markdown, text/html;q=0.9, */*;q=0.5', 'user-agent': userAgent };

export const failure = (section: string, outcome: string, values: Record<string, unknown>) =>
  new ToolError(prompt('tools/web_fetch', section, values), outcome);

export function webAddress(text: string, base?: URL): URL {
  const url = URL.parse(text.trim(), base?.href);
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) {
    throw failure('address', 'not a web address', { url: text });
  }
  return url;
}

/** The host is judged by its text alone, since even a DNS lookup could carry data out. */
export const fetchAction = (url: URL): Action => ({
  type: 'fetch',
  url: url.href,
  privateAddress: isPrivateHost(url.hostname),
});

async function receive(url: URL, response: Response, limit: number): Promise<Download> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  const contentType = response.headers.get('content-type') ?? '';
  return {
    url,
    status: response.status,
    contentType,
    bytes: Buffer.concat(chunks, Math.min(size, limit)),
    cut: size > limit,
  };
}

interface Destination {
  route: Route;
  /** Empty when only a proxy can look the name up. */
  addresses: LookupAddress[];
}

/** In some companies only the proxy can look up outside names. */
export async function locate(url: URL): Promise<Destination> {
  const route = await routeTo(url);
  const lookup = dns.lookup(url.hostname.replace(/^\[|\]$/g, ''), { all: true });
  return { route, addresses: await (route[0] === 'direct' ? lookup : lookup.catch(() => [])) };
}

/**
 * Connects only to `addresses`, so a name cannot lead elsewhere once judged. A proxy is given the name, since its own
 * rules go by names. Returns a string for a redirect.
 */
async function request(
  url: URL,
  { route, addresses }: Destination,
  limits: Limits,
  stop: AbortSignal,
): Promise<Download | string> {
  const { fetch } = await import('undici');
  const { dispatcherAlong } = await import('../../platform/network/dispatchers.ts');
  const dispatcher = dispatcherAlong(route, url, addresses);
  const deadline = AbortSignal.timeout(limits.seconds * 1000);
  try {
    const response = await fetch(url, {
      dispatcher,
      headers,
      redirect: 'manual',
      signal: AbortSignal.any([stop, deadline]),
    });
    const location = [301, 302, 303, 307, 308].includes(response.status) && response.headers.get('location');
    return location || (await receive(url, response, limits.bytes));
  } catch (error) {
    stop.throwIfAborted();
    if (deadline.aborted) throw failure('slow', 'timed out', { url, seconds: limits.seconds });
    throw unreachable(url, error);
  } finally {
    await dispatcher.destroy();
  }
}

function unreachable(url: URL, error: unknown): ToolError {
  const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return failure('unreachable', 'unreachable', { url, cause: message || code });
}

/** `first` has been allowed already. One yes covers a host and port for the whole call. */
export async function download(first: URL, limits: Limits, { permit, signal }: ToolContext): Promise<Download> {
  const allowed = new Set([first.host]);
  const allowedPrivate = new Set<string>();
  let url = first;
  for (let hop = 0; hop <= mostRedirects; hop++) {
    if (!allowed.has(url.host)) await permit(fetchAction(url));
    allowed.add(url.host);
    const destination = await locate(url).catch((error) => {
      throw unreachable(url, error);
    });
    // A name that cannot be looked up here may lead anywhere, so it is judged as a private one.
    const unresolved = destination.addresses.length === 0;
    const leadsInside = unresolved || destination.addresses.some(({ address }) => isPrivateHost(address));
    if (leadsInside && !isPrivateHost(url.hostname) && !allowedPrivate.has(url.origin)) {
      await permit({ type: 'fetch', url: url.href, privateAddress: true, ...(unresolved && { unresolved }) });
      allowedPrivate.add(url.origin);
    }
    const answer = await request(url, destination, limits, signal);
    if (typeof answer !== 'string') return answer;
    url = webAddress(answer, url);
  }
  throw failure('redirects', 'too many redirects', { url: first });
}
