// Finds the deny and ask rules that match none of the tools that the MCP servers have listed.
import { distance } from 'fastest-levenshtein';
import { toolRule } from '../../safety/policy/rules.ts';
import { belongsTo, fullName, plainName } from '../names.ts';
import type { McpServers } from '../servers.ts';

const away = (a: string, b: string) => distance(a.toLowerCase(), b.toLowerCase());

/**
 * Why a rule matches nothing, and the way out. One for a server that is not set up here may be for another project, so
 * it counts only when its name is nearly that of one that is.
 */
export function idleRule(rule: string, mcp: McpServers): string | undefined {
  const [, server, tool] = /^mcp__(.+?)(?:__(.*))?$/.exec(rule.trim()) ?? [];
  if (!server) return undefined;
  const offered = mcp.running.flatMap(({ name, catalogue }) =>
    [...catalogue.tools.map(({ ruleName }) => ruleName), 'resources'].map((one) => [plainName(name), one] as const),
  );
  if (offered.some(([name, one]) => toolRule([rule], name, one))) return undefined;

  const owner = mcp.running.find(({ name }) => belongsTo(rule.trim(), name));
  if (owner) {
    const { onlyTools, exceptTools } = owner.definition;
    if (owner.state !== 'connected' || onlyTools || exceptTools.some((name) => plainName(name) === tool))
      return undefined;
    const [nearest] = owner.catalogue.tools
      .map(({ ruleName }) => ruleName)
      .filter((name) => away(name, tool ?? '') <= 3)
      .sort((a, b) => away(a, tool ?? '') - away(b, tool ?? ''));
    const wayOut = nearest ? `Did you mean ${fullName(owner.name, nearest)}?` : 'Check its name under Extensions.';
    return `the server ${owner.name} has no such tool. ${wayOut}`;
  }
  const names = mcp.listings.map(({ name }) => plainName(name));
  if (names.includes(server) || server.includes('*')) return undefined;
  const meant = names.find((name) => away(name, server) <= (name.length > 4 ? 2 : 1) || server.startsWith(`${name}_`));
  if (!meant) return undefined;
  const rest = tool ?? (server.startsWith(`${meant}_`) ? server.slice(meant.length + 1) : undefined);
  return `there is no server ${server}. Did you mean ${rest ? fullName(meant, rest) : `mcp__${meant}`}?`;
}
