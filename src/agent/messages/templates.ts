// From a skill or a slash command, with its arguments, to the text that the model gets.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { shorten } from '../../context/entries.ts';
import { fillArguments } from '../../extensions/templates/template-arguments.ts';
import type { Template } from '../../extensions/templates/templates.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { commandNameIn, nearestCommand } from '../../protocol/text/command-names.ts';
import { defineTool, type Tool, ToolError } from '../../tools/tool.ts';
import { permitCall } from '../calls/pipeline.ts';
import { outputLimit } from '../calls/tool-context.ts';
import type { Turn } from '../loop/turn.ts';

/** Codex writes `$name` for a skill, and `/prompts:name` for a command. */
const invocation = /^\s*(?:\/(?:prompts:)?|(\$))(\S+)\s*([\s\S]*)$/;

const named = (name: string) => (other: { name: string }) => other.name.toLowerCase() === name.toLowerCase();

/** Undefined for a message that calls nothing, such as one that begins with a path. */
export async function expandMessage(turn: Turn, text: string): Promise<string | undefined> {
  const [, skillOnly, name = '', typed = ''] = invocation.exec(text) ?? [];
  const kinds = skillOnly ? ['skill'] : ['skill', 'command'];
  const template = turn.setup.templates
    .filter(({ kind, forUser }) => forUser && kinds.includes(kind))
    .find(named(name));
  if (template) return expand(turn, template, typed.trim());

  const held = turn.setup.found.filter(({ kind }) => kinds.includes(kind)).findLast(named(name));
  if (held?.state === 'off') throw unavailable(`/${name} is switched off. Switch it on in Settings, under Extensions.`);
  if (held?.state === 'broken') throw unavailable(`/${name} cannot be used. ${held.problem}`);
  if (held?.state === 'untrusted') throw unavailable(`/${name} waits for trust. ${held.problem} ${howToTrust}`);
  return undefined;
}

/** The notice for a message that looks like a command and was not expanded. An MCP prompt gives its own. */
export function unknownCommand(turn: Turn, text: string): EventBody[] {
  const name = commandNameIn(text);
  if (!name || name.startsWith('mcp__') || fs.existsSync(`/${name}`)) return [];
  const known = turn.setup.templates.filter(({ forUser }) => forUser).map((template) => template.name);
  const meant = nearestCommand(name, known);
  const cause = name === 'compact' ? "/compact works only in the window's message box" : `There is no command /${name}`;
  const told = `${cause}, so the message was sent as text.${meant ? ` Did you mean /${meant}?` : ''}`;
  return [{ type: 'notice', level: 'warning', text: told }];
}

export const howToTrust = 'Trust the folder in Settings, under Extensions, or pass --trust.';

const unavailable = (message: string) => new Problem('command.unavailable', message);

/** The `skill` tool, if there is a skill for the model to choose. */
export function skillTools(turn: Turn): Tool[] {
  const skills = turn.setup.templates.filter(({ forModel }) => forModel);
  if (skills.length === 0) return [];
  const tool = defineTool({
    name: 'skill',
    schema: z.object({ name: z.string(), arguments: z.string().optional() }),
    access: 'none',
    subject: ({ name }) => name ?? '',
    prepare({ name, arguments: typed = '' }) {
      const skill = skills.find(named(name.trim().replace(/^[/$]/, '')));
      const names = skills.map((other) => other.name).join(', ');
      if (!skill) throw new ToolError(prompt('tools/skill', 'unknown', { name, names }), 'no such skill');
      return {
        action: { type: 'none' },
        run: async () => ({ status: 'ok', output: await expand(turn, skill, typed), outcome: 'loaded' }),
      };
    },
  });
  return [tool];
}

async function expand(turn: Turn, template: Template, typed: string): Promise<string> {
  const { name, kind } = template;
  const { pieces, used } = fillArguments(template, typed, { root: turn.workdir.root, sessionId: turn.log.id });
  let text = '';
  for (const piece of pieces) text += piece.shell ? await runInline(turn, name, piece.text) : piece.text;
  const folder = kind === 'skill' && path.dirname(template.path);
  const redact = await turn.workdir.secrets.redactor();
  return prompt('tools/skill', 'text', { name, folder, text: redact(text), arguments: !used && typed });
}

/** Runs as the shell tool would, behind the same hooks and gate. What stopped a command stands in for its output. */
async function runInline(turn: Turn, name: string, command: string): Promise<string> {
  const { workdir, log } = turn;
  const tool = workdir.tools.find((other) => other.name === 'shell');
  if (!tool) throw new Error('The workdir has no shell tool');
  const redact = await workdir.secrets.redactor();
  log.append({ type: 'notice', level: 'info', text: redact(`/${name} runs: ${command}`) });
  try {
    const call = { callId: randomUUID(), tool: tool.name, args: { command } };
    const { args, advice } = await turn.hooks.beforeCall(call, tool);
    const { run, guarded } = await permitCall(turn, { ...call, tool, args }, advice);
    const result = await guarded(run);
    const output = (await workdir.secrets.redactor())(result.output);
    const remarks = await turn.hooks.afterCall(call, { ...result, output }, guarded);
    const printed = output.replace(`\n${prompt('tools/shell', 'exited', { exitCode: 0 })}`, '');
    return [shorten(printed, outputLimit(turn)), ...remarks].join('\n\n');
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    log.append({ type: 'notice', level: 'warning', text: `That command did not run: ${error.outcome}.` });
    return error.message;
  }
}
