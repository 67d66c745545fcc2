import { useCallback } from 'react';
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

/** The window's own commands, then the user's, which are read afresh each time a draft comes to begin with a slash. */
export function useSlashCommands(draft: string): SlashCommand[] {
  const wanted = draft.startsWith('/');
  const { value = [] } = useReading(
    useCallback(async () => (wanted ? loadCommands() : []), [wanted]),
    watches,
  );
  return [...slashCommands, ...value.filter(({ name }) => !slashCommands.some((own) => own.name === name))];
}
