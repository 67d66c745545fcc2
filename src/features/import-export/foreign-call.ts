// Translates another agent's call to our tool names for the transcript. The model's history keeps the original.

import { quote } from 'shell-quote';
import { isRecord } from '../../agent/repair/json.ts';
import { argumentMeant, choiceMeant, toolMeant } from '../../agent/repair/names.ts';
import { type Todo, todoSchema } from '../../protocol/events/events.ts';
import { patchPaths } from '../../protocol/text/patch-paths.ts';
import { patchTool, toolFacts, toolsWith } from '../../protocol/tools.ts';
import { patchFromCommand } from '../../workspace/edits/patch-command.ts';
import type { Call } from './formats/format.ts';

type Args = Record<string, unknown>;

const otherNames = new Map(Object.entries({ MultiEdit: 'edit', TodoList: 'todo', find: 'glob' }));

function renamed({ name, input }: Call): { tool: string; args: Args } {
  const written = typeof input === 'string' ? { input } : input;
  const tool = otherNames.get(name) ?? toolMeant(name, toolsWith('args'), () => written);
  if (!tool) return { tool: name, args: written };
  const entries = Object.entries(written).map(([key, value]) => [
    argumentMeant(key, toolFacts(tool).args ?? []) ?? key,
    value,
  ]);
  return { tool, args: Object.fromEntries(entries) };
}

function commandLine(command: unknown): string {
  if (!Array.isArray(command)) return String(command ?? '');
  return command.length === 3 && /^-l?c$/.test(command[1]) ? String(command[2]) : quote(command.map(String));
}

/** `shown` gives the short form of a path. */
export function translateCall(
  call: Call,
  shown: (file: string) => string,
): { tool: string; args: Args; subject: string } {
  let { tool, args } = call.meaning ?? renamed(call);
  if (tool === 'shell') {
    const command = commandLine(args.command);
    const patch = patchFromCommand(command, args.directory);
    [tool, args] = patch ? [patchTool, { patch }] : [tool, { ...args, command }];
  }
  if (typeof args.path === 'string') args = { ...args, path: shown(args.path) };
  const main = toolFacts(tool).args?.map((name) => args[name])[0];
  if (typeof main !== 'string') return { tool, args, subject: '' };
  if (tool === patchTool) return { tool, args, subject: patchPaths(main).map(shown).join(', ') };
  return { tool, args, subject: tool === 'shell' ? main : (main.trim().split('\n', 1)[0] ?? '') };
}

export function todosIn({ todos }: Args): Todo[] {
  return (Array.isArray(todos) ? todos : []).filter(isRecord).flatMap((todo) => {
    const status = choiceMeant(String(todo.status), todoSchema.shape.status.options);
    return todoSchema.safeParse({ text: todo.content ?? todo.step ?? todo.title, status }).data ?? [];
  });
}
