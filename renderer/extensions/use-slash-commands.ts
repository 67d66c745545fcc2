import { commandNameIn, nearestCommand } from '../../src/protocol/text/command-names.ts';
import { type SlashCommand, slashCommands } from '../composer/slash-commands.ts';
import { call } from '../state/bridge.ts';
import { onStale, useEngineQuery } from '../state/use-engine-query.ts';

/** The command that a message has nearly named. There is none when it names one rightly, or is like none. */
export async function mistypedCommand(text: string): Promise<{ typed: string; meant: string } | undefined> {
  const typed = commandNameIn(text);
  if (!typed) return undefined;
  const [files, prompts] = await Promise.all([call('extensions.commands', {}), call('mcp.prompts', {})]);
  const known = [...slashCommands, ...files, ...prompts].map(({ name }) => name);
  const meant = nearestCommand(typed, known);
  return meant && meant.toLowerCase() !== typed.toLowerCase() ? { typed, meant } : undefined;
}

/** The window's own commands, then the user's, which are read afresh each time a draft comes to begin with a slash. */
export function useSlashCommands(draft: string): SlashCommand[] {
  const input = draft.startsWith('/') && {};
  const { value: files = [] } = useEngineQuery('extensions.commands', input, { refreshOn: [onStale] });
  const { value: prompts = [] } = useEngineQuery('mcp.prompts', input, { refreshOn: [onStale] });
  const users = [
    ...files,
    ...prompts.map(({ name, description, argumentHint: usage }) => ({ name, description, usage })),
  ];
  return [...slashCommands, ...users.filter(({ name }) => !slashCommands.some((own) => own.name === name))];
}
