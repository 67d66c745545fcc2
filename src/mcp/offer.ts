// What a session is given of its project's MCP servers.

import type { Turn } from '../agent/loop/turn.ts';
import { rulesOf } from '../agent/session/rules.ts';
import { type Note, standingNote } from '../context/notes.ts';
import type { ToolSpec } from '../protocol/events/conversation.ts';
import { ifPossible } from '../protocol/problem.ts';
import type { Tool } from '../tools/tool.ts';
import { belongsTo } from './names.ts';
import type { Server } from './server.ts';
import { fixedTools } from './tools/fixed-tools.ts';
import { idleRule } from './tools/idle-rules.ts';
import { serverTool } from './tools/server-tool.ts';
import { redactSpec, specsToList } from './tools/specs.ts';

const defaults = { waitSeconds: 3, listedTokens: 6000 };
/** Of the model's window. */
const largestShare = 0.1;
const lastLines = 3;
/** Every turn may wait this long for a remote server that has failed, so it is short. */
const reviveMs = 500;

const toolsFor = ({ workdir: { mcp } }: Turn, specs: ToolSpec[]): Tool[] =>
  mcp.running.length === 0 ? [] : [...fixedTools(mcp), ...specs.map((spec) => serverTool(mcp, spec))];

/** Those that the epoch began with, whatever has connected, crashed or changed since. Only the user takes any away. */
export function epochMcpTools(turn: Turn): Tool[] {
  const { running } = turn.workdir.mcp;
  const listed = turn.log.state.epoch?.tools ?? [];
  return toolsFor(
    turn,
    listed.filter(({ name }) => running.some((server) => belongsTo(name, server.name))),
  );
}

/** For an epoch that is starting anyway. A server may describe a tool with a token that it was given. */
export function currentMcpTools(turn: Turn, contextWindow: number): Tool[] {
  const { listedTokens } = { ...defaults, ...turn.workdir.settings().mcp };
  const specs = specsToList(turn.workdir.mcp.running, Math.min(listedTokens, contextWindow * largestShare));
  const redact = turn.workdir.secrets.knownRedactor();
  return toolsFor(
    turn,
    specs.map((spec) => redactSpec(spec, redact)),
  );
}

function troublesOf({ name, problem, stderr, catalogue }: Server): string[] {
  const lastWords = stderr.trim().split('\n').slice(-lastLines).join('\n');
  const failure = problem && (lastWords ? `${problem.message} It printed:\n${lastWords}` : problem.message);
  return [...(failure ? [failure] : []), ...catalogue.dropped].map((trouble) => `MCP server ${name}: ${trouble}`);
}

function idleGuards({ session, workdir }: Turn): string[] {
  const rules = rulesOf(session);
  return (['deny', 'ask'] as const).flatMap((effect) =>
    rules[effect].flatMap((rule) => {
      const cause = idleRule(rule, workdir.mcp);
      return cause ? `The ${effect} rule ${rule} matches nothing, since ${cause}` : [];
    }),
  );
}

/** Gives servers that have only just started a moment to connect, and tells the user of those that will be missing. */
export async function awaitMcpServers(turn: Turn): Promise<void> {
  const { mcp } = turn.workdir;
  mcp.refresh();
  const { waitSeconds } = { ...defaults, ...turn.workdir.settings().mcp };
  await Promise.all([mcp.settle(waitSeconds * 1000, turn.signal), mcp.revive(reviveMs, turn.signal)]);
  if (mcp.listings.length === 0 && mcp.problems.length === 0) return;
  // Also makes the secrets known that `currentMcpTools` hides.
  const redact = await turn.workdir.secrets.redactor();
  if (turn.session.parent) return;

  const untrusted = mcp.listings.filter(({ held }) => held === 'untrusted').map(({ name }) => name);
  const warnings = [
    ...mcp.problems,
    ...mcp.listings.flatMap(({ held, name, file, fault }) =>
      held === 'invalid' ? `The MCP server ${name} in ${file} is skipped. ${fault}` : [],
    ),
    ...mcp.running.flatMap(troublesOf),
  ];
  // The gate says so when the rules cannot be read.
  ifPossible(() => warnings.push(...idleGuards(turn)));
  if (untrusted.length > 0) {
    warnings.push(
      `This project's MCP servers (${untrusted.join(', ')}) start once you trust it, in the window or with --trust.`,
    );
  }
  for (const warning of warnings) turn.warnOnce(redact(warning));
}

/** How a model hears of a server that came late, and of each server's own instructions. */
export function mcpNotes({ workdir, log }: Turn): Note[] {
  const servers = workdir.mcp.running.flatMap(({ name, catalogue: { tools, hasResources, instructions } }) =>
    tools.length > 0 || hasResources ? { name, count: tools.length, hasResources, instructions } : [],
  );
  const starting = workdir.mcp.running
    .filter(({ state, catalogue }) => state === 'connecting' && catalogue.tools.length === 0)
    .map(({ name }) => name);
  const worthTelling = servers.length > 0 || starting.length > 0 || log.conversation.told.has('mcp-servers');
  return worthTelling ? [standingNote('mcp-servers', { servers, starting })] : [];
}
