// The parts of a project's set-up that run code or widen rights.

import { claudeRules } from '../extensions/claude-rules.ts';
import { hookFiles } from '../extensions/guard-files.ts';
import { scriptsIn } from '../extensions/hooks/hook-scripts.ts';
import { filesOf, type Place } from '../extensions/places.ts';
import { inlineCommands } from '../extensions/templates/inline-shell.ts';
import type { Definition } from '../mcp/config/definition.ts';
import { projectServers } from '../mcp/config/sources.ts';
import type { Folders } from '../platform/paths.ts';
import { displayPath } from '../platform/paths.ts';
import { SeenFiles } from '../safety/held-files/seen-files.ts';
import { readSmallFile } from '../safety/secrets/secret-files.ts';
import { shownCommand, shownPairs } from '../safety/secrets/shown-command.ts';

const ofProject = <Found extends Place>(found: Found[]) => found.filter(({ scope }) => scope === 'project');

export function trustItemsInSetup(folders: Folders): { words: string; runs?: boolean; content: unknown }[] {
  const { root } = folders;
  const seen = new SeenFiles(folders.home);
  const hooks = ofProject(hookFiles(folders)).flatMap(({ value, folder }) =>
    (value?.entries ?? [])
      .filter(({ type }) => type === 'command')
      .map((entry) => ({
        words: `Run a ${entry.event} hook outside the sandbox: ${shownCommand(entry)}`,
        runs: true,
        content: [entry, scriptsIn(entry, folder)],
      })),
  );
  const rules = ofProject(claudeRules(folders)).flatMap(({ value = [] }) =>
    value.flatMap(({ rules, effect }) =>
      effect === 'allow' ? rules.map((rule) => ({ words: `Allow ${rule} without asking`, content: rule })) : [],
    ),
  );
  const inline = ofProject([...filesOf('commands', folders), ...filesOf('skills', folders)]).flatMap((place) =>
    inlineCommands(readSmallFile(seen.source(place.path) ?? '')).map((command) => {
      const words = `Run a command when ${displayPath(root, place.path)} is used: ${command}`;
      return { words, content: words };
    }),
  );
  return [...hooks, ...rules, ...inline];
}

/** What an MCP server would run or reach, in words for the trust card. */
function describe(name: string, { command, args, env, cwd, url, headers, variables }: Definition): string {
  if (command) {
    return `Start the MCP server ${name} outside the sandbox: ${shownCommand({ command, args, env })}${cwd ? `, in ${cwd}` : ''}`;
  }
  const named = [...Object.values(variables?.headers ?? {}), ...(variables?.bearer ? [variables.bearer] : [])];
  const sent = [...shownPairs(headers, ': '), ...named.map((variable) => `$${variable}`)];
  return `Connect to the MCP server ${name} at ${url}${sent.length > 0 ? `, sending ${sent.join(', ')}` : ''}`;
}

/** A line for each server in those of the project's files whose path ends in `name`. */
export const serverWords = (folders: Folders, name: string): string[] =>
  projectServers(folders, name).flatMap(({ name: server, definition }) =>
    definition ? [describe(server, definition) + (definition.enabled ? '' : ' (off until you switch it on)')] : [],
  );
