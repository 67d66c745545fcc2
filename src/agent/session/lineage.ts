// What a sub-agent takes from the sessions above it. It never has more rights than they do.

import { withoutQuoted } from '../../context/preserved.ts';
import { covers } from '../../extensions/tool-names.ts';
import type { Mode } from '../../protocol/events/approvals.ts';
import type { Pin } from '../../protocol/events/summary.ts';
import type { SessionScope } from './scope.ts';

/** From the root down to the session itself. */
export const lineage = (session: SessionScope): SessionScope[] =>
  session.parent ? [...lineage(session.parent), session] : [session];

export const rootOf = <Session extends { parent?: Session }>(session: Session): Session =>
  session.parent ? rootOf(session.parent) : session;

/** The session and everything below it that is loaded, which includes all that is running. */
export const treeOf = <Session extends { children: ReadonlySet<Session> }>(session: Session): Session[] => [
  session,
  ...[...session.children].flatMap(treeOf),
];

export const isReadOnly = (session: SessionScope): boolean =>
  lineage(session).some(({ log }) => log.state.parent?.readOnly);

/** Whether its kind, and that of each sub-agent above it, has this tool. */
export const mayUse = (session: SessionScope, tool: string): boolean =>
  lineage(session).every(({ log }) => {
    const { tools = ['*'], withoutTools = [] } = log.state.parent ?? {};
    // These two only lead to MCP tools, each of which is checked when it is called.
    if (tool === 'mcp_search' || tool === 'mcp_call') return tools.some((entry) => /^(\*|mcp_)/.test(entry));
    return tools.some((entry) => covers(entry, tool)) && !withoutTools.some((entry) => covers(entry, tool));
  });

export const modeOf = (session: SessionScope): Mode =>
  isReadOnly(session) ? 'plan' : rootOf(session).log.state.config.mode;

/** The project's MCP servers, with those that an editor has started for the root session. */
export function mcpOf(session: SessionScope) {
  const { mcp, permissions } = session.workdir;
  return mcp.of(rootOf(session).log.id).seenWithout(() => permissions.lacksSharedTrust);
}

export const inheritedPins = ({ parent }: SessionScope): Pin[] =>
  parent ? lineage(parent).flatMap(({ log }) => [...log.preserved.pins.values()]) : [];

/** What the user, and not an agent, has written anywhere from the root down. */
export const userWords = (session: SessionScope): string[] =>
  lineage(session).flatMap(({ log }) => log.preserved.words.filter(({ byAgent }) => !byAgent).map(withoutQuoted));
