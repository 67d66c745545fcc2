// Our tools under the names that other agents' files give them.

import { distance } from 'fastest-levenshtein';
import { toolFacts, toolsWith } from '../protocol/tools.ts';

const named = toolsWith('names');

export const toolNames: string[] = [...named.flatMap((tool) => toolFacts(tool).names ?? []), ...named];

export const namesOf = (tool: string): string[] => [...(toolFacts(tool).names ?? []), tool];

export const toolsNamed = (name: string): string[][] => named.map(namesOf).filter((names) => names.includes(name));

const sorted = (name: string) => [...name.toLowerCase()].sort().join('');

/** Returns the known tool name that `written` is, allowing for case and one typo. */
export function meantTool(written: string): string | undefined {
  const away = (known: string) => distance(known.toLowerCase(), written.toLowerCase());
  const near = (known: string) => known.length > 3 && (away(known) === 1 || sorted(known) === sorted(written));
  return (
    toolNames.find((known) => known === written) ?? toolNames.find((known) => !away(known)) ?? toolNames.find(near)
  );
}

/** Whether an entry of a sub-agent's `tools` covers a tool. `mcp__server` covers all of that server's. */
export function covers(entry: string, tool: string): boolean {
  const written = entry.replace(/\(.*/s, '').trim().toLowerCase();
  return namesOf(tool)
    .map((name) => name.toLowerCase())
    .some((name) =>
      written.endsWith('*') ? name.startsWith(written.slice(0, -1)) : `${name}__`.startsWith(`${written}__`),
    );
}
