import { useCallback } from 'react';
import { commandNameIn, nearestCommand } from '../../src/protocol/text/command-names.ts';
import { type SlashCommand, slashCommands } from '../composer/slash-commands.ts';
import { call } from '../state/bridge.ts';
import { onStale, useReading } from '../state/use-reading.ts';

const watches = [onStale];

async function loadCommands(): Promise<SlashCommand[]> {
  const [files, prompts] = await Promise.all([call('extensions.commands', {}), call('mcp.prompts', {})]);
  return [
    ...files,
    ...prompts.map(({ name, description, argumentHint }) => ({ name, description, usage: argumentHint })),
  ];
}

/** The command that a message has nearly named. There is none when it names one rightly, or is like none. */
export async function mistypedCommand(text: string): Promise<{ typed: string; meant: string } | undefined> {
  const typed = commandNameIn(text);
  if (!typed) return undefined;
  const known = [...slashCommands, ...(await loadCommands())].map(({ name }) => name);
  const meant = nearestCommand(typed, known);
  return meant && meant.toLowerCase() !== typed.toLowerCase() ? { typed, meant } : undefined;
}

/** The window's own commands, then the user's, which are read afresh each time a draft comes to begin with a slash. */
export function useSlashCommands(draft: string): SlashCommand[] {
  const wanted = draft.startsWith('/');
  const { value = [] } = useReading(
    useCallback(async () => (wanted ? loadCommands() : []), [wanted]),
    watches,
  );
  return [...slashCommands, ...value.filter(({ name }) => !slashCommands.some((own) => own.name === name))];
}
