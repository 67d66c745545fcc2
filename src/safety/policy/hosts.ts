// Hosts as rules name them, and the hosts that make up each package registry.
import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';

export interface Endpoint {
  host: string;
  port?: number;
  /** This computer, or an address that the internet cannot reach. */
  private: boolean;
}

/** An install reaches an index and then its download hosts, which are one question to a user. */
export const registries: Record<string, { hosts: string[]; install: RegExp }> = {
  npm: {
    hosts: ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
    install: /^((npm|pnpm|yarn|bun) (install|i|ci|add|update|up|upgrade|dlx)( |$)|yarn$)/,
  },
  pypi: {
    hosts: ['pypi.org', 'pypi.python.org', 'files.pythonhosted.org'],
    install: /^((python[\d.]* -m |uv )?pip[\d.]*|uv|poetry|pipenv|pdm) (install|add|sync|lock|update)( |$)/,
  },
  crates: {
    hosts: ['crates.io', 'index.crates.io', 'static.crates.io'],
    install: /^cargo (add|fetch|update|install|build|check|test|run|clippy)( |$)/,
  },
  go: {
    hosts: ['proxy.golang.org', 'sum.golang.org'],
    install: /^go (get|install|mod (tidy|download)|build|test|run)( |$)/,
  },
  rubygems: { hosts: ['rubygems.org', 'index.rubygems.org'], install: /^(bundle|gem) (install|add|update)( |$)/ },
  maven: {
    hosts: ['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
    install: /^(mvnw?|gradlew?) /,
  },
  nuget: { hosts: ['api.nuget.org', 'globalcdn.nuget.org'], install: /^dotnet (restore|add|build|test)( |$)/ },
};

export const registryOf = (host: string): string | undefined =>
  Object.keys(registries).find((name) => registries[name]?.hosts.includes(host));

export const registryUsedBy = (words: string[]): string | undefined =>
  Object.keys(registries).find((name) => registries[name]?.install.test(words.join(' ')));

/** One spelling for each host: lower case, no final dot or brackets, and `localhost` for this computer's usual addresses. */
export function plainHost(host: string): string {
  const bare = host.replace(/^\[(.*)\]$/, '$1').replace(/\.$/, '');
  if (!ipaddr.isValid(bare)) return domainToASCII(bare) || bare.toLowerCase();
  const address = ipaddr.process(bare).toString();
  return address === '127.0.0.1' || address === '::1' ? 'localhost' : address;
}

/** Judges a name or an address by its text alone, without a lookup. */
export function isPrivateHost(host: string): boolean {
  const plain = plainHost(host);
  return ipaddr.isValid(plain) ? ipaddr.parse(plain).range() !== 'unicast' : /(^|\.)localhost$/.test(plain);
}

export function endpointText({ host, port }: Pick<Endpoint, 'host' | 'port'>): string {
  const name = host.includes(':') ? `[${host}]` : host;
  return port === undefined ? name : `${name}:${port}`;
}
