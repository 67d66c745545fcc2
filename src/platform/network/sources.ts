// What the layers above know of the network. They hand it down here, and it is read afresh for each request.
import type { NetworkSettings } from '../../protocol/network.ts';

interface NetworkSources {
  /** The user's own settings. A project's never count. */
  settings?: () => NetworkSettings | undefined;
  /** The `name:password` that the user has saved for the proxy at this origin. */
  savedLogin?: (origin: string) => Promise<string | undefined>;
  /** Answers as a proxy script does, such as `PROXY a:8080; DIRECT`. Only the app can ask the system. */
  systemProxy?: (url: string) => Promise<string>;
}

export const sources: NetworkSources = {};

/** Returns the function that takes them back. */
export function provideNetworkSources(given: NetworkSources): () => void {
  Object.assign(sources, given);
  return () => {
    for (const name of Object.keys(given) as (keyof NetworkSources)[]) {
      if (sources[name] === given[name]) delete sources[name];
    }
  };
}

/** What the sources say about one address, as plain data, for a worker that has no sources of its own. */
export interface NetworkSnapshot {
  settings?: NetworkSettings;
  systemProxy?: string;
  /** By the proxy's origin. */
  logins: Record<string, string | undefined>;
}

/** Does nothing in the engine's own thread, where the sources are live. Returns the function that takes them back. */
export function adoptSnapshot({ settings, systemProxy = 'DIRECT', logins }: NetworkSnapshot): () => void {
  if (sources.settings) return () => {};
  return provideNetworkSources({
    settings: () => settings,
    savedLogin: async (origin) => logins[origin],
    systemProxy: async () => systemProxy,
  });
}
