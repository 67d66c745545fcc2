import { Problem } from '../../src/protocol/problem.ts';
import { commandNameIn, nearestCommand } from '../../src/protocol/text/command-names.ts';
import { showPanel } from '../app/outer-panes.ts';
import { showMemory } from '../memory/show-memory.tsx';
import { call } from '../state/bridge.ts';
import { useSession } from '../state/session.ts';
import { onStale, useEngineQuery } from '../state/use-engine-query.ts';

/** Finds the command that a message probably meant, if it begins with a near miss of a command's name. */
export async function mistypedCommand(text: string): Promise<{ typed: string; meant: string } | undefined> {
  const typed = commandNameIn(text);
  if (!typed) return undefined;
  const [files, prompts] = await Promise.all([call('extensions.commands', {}), call('mcp.prompts', {})]);
  const known = [...slashCommands, ...yielding, ...files, ...prompts].map(({ name }) => name);
  const meant = nearestCommand(typed, known);
  return meant && meant.toLowerCase() !== typed.toLowerCase() ? { typed, meant } : undefined;
}

/** The window's own commands, then the user's, which are read afresh each time a draft comes to begin with a slash. */
export function useSlashCommands(draft: string): SlashCommand[] {
  const input = draft.startsWith('/') && {};
  const { value: files = [] } = useEngineQuery('extensions.commands', input, { refreshOn: [onStale] });
  const { value: prompts = [] } = useEngineQuery('mcp.prompts', input, { refreshOn: [onStale] });
  const users: SlashCommand[] = [
    ...files,
    ...prompts.map(({ name, description, argumentHint: usage }) => ({ name, description, usage })),
  ];
  users.push(...yielding.filter((own) => !users.some(({ name }) => name.toLowerCase() === own.name)));
  return [...slashCommands, ...users.filter(({ name }) => !slashCommands.some((own) => own.name === name))];
}

export interface SlashCommand {
  name: string;
  /** What may follow the name. */
  usage?: string;
  description: string;
  /** A command that the engine expands has no `run`. It is offered in the menu and sent as a message. */
  run?(argument: string): Promise<void>;
}

async function compact(focus: string): Promise<void> {
  const sessionId = useSession.getState().id;
  if (!sessionId) throw new Problem('summary.empty', 'There is nothing to compact yet. Send a message first.');
  showPanel('summary');
  await call('session.compact', { sessionId, focus });
}

const slashCommands: SlashCommand[] = [
  { name: 'compact', usage: '[focus]', description: 'Replace the conversation so far with its summary', run: compact },
];

/** These give way to a command of the user's that has the same name. */
const yielding: SlashCommand[] = [
  { name: 'review', usage: '[focus]', description: 'Have a sub-agent hold the work so far against your request' },
  { name: 'init', usage: '[wishes]', description: 'Study the project, and draft or improve its AGENTS.md' },
  { name: 'memory', usage: '[fact]', description: 'Show what is remembered across sessions', run: showMemory },
];

/** Returns the action that the window runs instead of sending this text, if the text names one. */
export function commandIn(text: string, commands: SlashCommand[]): (() => Promise<void>) | undefined {
  const [, name, argument = ''] = /^\s*\/(\S+)(.*)$/s.exec(text) ?? [];
  const run = commands.find((command) => command.name === name?.toLowerCase())?.run;
  return run && (() => run(argument.trim()));
}
