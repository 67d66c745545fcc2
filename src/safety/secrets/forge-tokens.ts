// The tokens that the user's programs keep for GitHub, Gitea and Forgejo.
import os from 'node:os';
import path from 'node:path';
import { type Environment, without } from '../../platform/login-environment.ts';
import { listed } from '../../protocol/text/figures.ts';

/** Only a command that may read secrets gets these. Hooks, MCP servers and the user's own git and terminals keep them. */
export const forgeTokenVariables = [
  'GH_TOKEN',
  'GITHUB_TOKEN',
  'GH_ENTERPRISE_TOKEN',
  'GITHUB_ENTERPRISE_TOKEN',
  'GITEA_TOKEN',
  'GITEA_SERVER_TOKEN',
  'FORGEJO_TOKEN',
];

export const isForgeToken = (name: string): boolean => forgeTokenVariables.includes(name.toUpperCase());

export const withoutForgeTokens = (env: Environment): Environment => without(env, isForgeToken);

/** How `gh`, package managers and scripts complain of a missing token. A variable's bare name also turns up in source. */
const complaints = [
  /please run: +gh auth login|API rate limit exceeded for \d/,
  /^(?=.*(\bE?401\b|_401|unauthori[sz]ed|unauthenticated)).*(github|gitea|forgejo|ghcr\.io|\/api\/packages\/)/i,
  /^(?=.*(not (set|found|defined)|unset|unbound|missing|required|KeyError|failed to replace)).*\b(GH|GITHUB|GITEA|FORGEJO)_\w*TOKEN\b/i,
];

/** Names the variables that a command was denied, if these lines of its output suggest that it needed one. */
export function missedTokens(withheld: string[], lines: string[]): string | undefined {
  const complains = (line: string) => complaints.some((sign) => sign.test(line.slice(0, 1000)));
  return withheld.length > 0 && lines.some(complains) ? listed(withheld, forgeTokenVariables.length) : undefined;
}

/** Where `gh` keeps its logins when it has no keyring. */
export function ghLoginFile({ GH_CONFIG_DIR, XDG_CONFIG_HOME, APPDATA }: NodeJS.ProcessEnv): string {
  const usual = process.platform === 'win32' && APPDATA ? [APPDATA, 'GitHub CLI'] : [os.homedir(), '.config/gh'];
  return path.join(
    ...(GH_CONFIG_DIR ? [GH_CONFIG_DIR] : XDG_CONFIG_HOME ? [XDG_CONFIG_HOME, 'gh'] : usual),
    'hosts.yml',
  );
}

/** Whether these words have `gh` print its token, which may lie in a keyring that no mask covers. */
export function printsGhToken([program = '', ...args]: string[]): boolean {
  if (!/(^|[\\/])gh(\.exe)?$/.test(program)) return false;
  const [group] = args.filter((word) => /^(auth|config|api|pr|issue|repo|run|search)$/.test(word));
  if (group === 'config') return args.includes('oauth_token');
  return (
    group === 'auth' && args.some((word) => /^(token|git-credential|--show-token(=.*)?|-[at]*t[a-z]*)$/.test(word))
  );
}
