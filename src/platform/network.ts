import type { Agent } from 'undici';

type Timeouts = Pick<Agent.Options, 'headersTimeout' | 'bodyTimeout'>;

const agents = new Map<string, RequestInit['dispatcher']>();

/** Like `fetch`, but HTTPS honours HTTPS_PROXY and NO_PROXY. Plain HTTP is a server nearby, and is reached directly. */
export async function proxiedFetch(url: string | URL | Request, init?: RequestInit, timeouts?: Timeouts) {
  const { EnvHttpProxyAgent } = await import('undici');
  const proxy = String(url).startsWith('https:') && (process.env.https_proxy || process.env.HTTPS_PROXY);
  const options = { httpProxy: '', httpsProxy: proxy || '', ...timeouts };
  const key = JSON.stringify(options);
  // Node's copy of undici's types is a little older than the package's.
  if (!agents.has(key)) agents.set(key, new EnvHttpProxyAgent(options) as unknown as RequestInit['dispatcher']);
  return fetch(url, { ...init, dispatcher: agents.get(key) });
}
