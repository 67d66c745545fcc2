// From a skill or a slash command, with its arguments, to the text that the model gets.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { shorten } from '../../context/entries.ts';
import type { Setup } from '../../extensions/setup.ts';
import { fillArguments } from '../../extensions/templates/template-arguments.ts';
import type { Template } from '../../extensions/templates/templates.ts';
import { prompt } from '../../platform/prompt-files.ts';
import type { EventBody } from '../../protocol/events/events.ts';
import { Problem } from '../../protocol/problem.ts';
import { commandNameIn, nearestCommand } from '../../protocol/text/command-names.ts';
import { defineTool, type Tool, ToolError } from '../../tools/tool.ts';
import type { CallPipeline } from '../calls/pipeline.ts';
import { outputLimit } from '../session/limits.ts';
import type { TurnScope } from '../session/scope.ts';
import { initPrompt } from './init-command.ts';

/** Codex writes `$name` for a skill, and `/prompts:name` for a command. */
const invocation = /^\s*(?:\/(?:prompts:)?|(\$))(\S+)\s*([\s\S]*)$/;

const named = (name: string) => (other: { name: string }) => other.name.toLowerCase() === name.toLowerCase();

interface Parts {
  setup: Setup;
  pipeline: CallPipeline;
}

/** `template` is the one that the message calls, if any. */
export function invocationIn(text: string, templates: Template[]) {
  const [, skillOnly, name = '', typed = ''] = invocation.exec(text) ?? [];
  const kinds = skillOnly ? ['skill'] : ['skill', 'command'];
  const template = templates.filter(({ kind, forUser }) => forUser && kinds.includes(kind)).find(named(name));
  return { skillOnly, name, typed, kinds, template };
}

/** It is undefined for a message that calls nothing, such as one that begins with a path. */
export async function expandMessage(
  scope: TurnScope,
  { setup, pipeline }: Parts,
  text: string,
): Promise<string | undefined> {
  const { skillOnly, name, typed, kinds, template } = invocationIn(text, setup.templates);
  if (template) return expand(scope, pipeline, template, typed.trim());

  const held = setup.found.filter(({ kind }) => kinds.includes(kind)).findLast(named(name));
  // A built-in command takes the place of one that is switched off.
  const builtIn = skillOnly ? undefined : name.toLowerCase();
  if (held?.state === 'off' && builtIn === 'review') return undefined;
  if (builtIn === 'init' && held?.state !== 'broken' && held?.state !== 'untrusted')
    return initPrompt(scope, typed.trim());
  if (held?.state === 'off') throw unavailable(`/${name} is switched off. Switch it on in Settings, under Extensions.`);
  if (held?.state === 'broken') throw unavailable(`/${name} cannot be used. ${held.problem}`);
  if (held?.state === 'untrusted') throw unavailable(`/${name} waits for trust. ${held.problem} ${howToTrust}`);
  return undefined;
}

/** The notice for a message that looks like a command and was not expanded. An MCP prompt gives its own. */
export function unknownCommand(setup: Setup, text: string): EventBody[] {
  const name = commandNameIn(text);
  if (!name || name.startsWith('mcp__') || fs.existsSync(`/${name}`)) return [];
  const known = setup.templates.filter(({ forUser }) => forUser).map((template) => template.name);
  const meant = nearestCommand(name, [...known, 'review', 'init']);
  const cause = name === 'compact' ? "/compact works only in the window's message box" : `There is no command /${name}`;
  const told = `${cause}, so the message was sent as text.${meant ? ` Did you mean /${meant}?` : ''}`;
  return [{ type: 'notice', level: 'warning', text: told }];
}

export const howToTrust = 'Trust the folder in Settings, under Extensions, or pass --trust.';

const unavailable = (message: string) => new Problem('command.unavailable', message);

/** The `skill` tool, if there is a skill for the model to choose. */
export function skillTools(scope: TurnScope, { setup, pipeline }: Parts): Tool[] {
  const skills = setup.templates.filter(({ forModel }) => forModel);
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
        run: async () => ({ status: 'ok', output: await expand(scope, pipeline, skill, typed), outcome: 'loaded' }),
      };
    },
  });
  return [tool];
}

async function expand(scope: TurnScope, pipeline: CallPipeline, template: Template, typed: string): Promise<string> {
  const { name, kind } = template;
  const { pieces, used } = fillArguments(template, typed, { root: scope.workdir.root, sessionId: scope.log.id });
  let text = '';
  for (const piece of pieces) text += piece.shell ? await runInline(scope, pipeline, name, piece.text) : piece.text;
  const folder = kind === 'skill' && path.dirname(template.path);
  const redact = await scope.workdir.secrets.redactor();
  return prompt('tools/skill', 'text', { name, folder, text: redact(text), arguments: !used && typed });
}

/** Runs a template's command with the shell tool. When it is refused, the reason takes the place of its output. */
async function runInline(scope: TurnScope, pipeline: CallPipeline, name: string, command: string): Promise<string> {
  const { workdir, log } = scope;
  const tool = workdir.tools.find((other) => other.name === 'shell');
  if (!tool) throw new Error('The workdir has no shell tool');
  const redact = await workdir.secrets.redactor();
  log.append({ type: 'notice', level: 'info', text: redact(`/${name} runs: ${command}`) });
  const ran = await pipeline.run({ callId: randomUUID(), tool, args: { command } });
  if (!ran) throw scope.signal.reason;
  const { output, outcome } = ran.result;
  if (ran.threw) {
    log.append({ type: 'notice', level: 'warning', text: `That command did not run: ${outcome}.` });
    return output;
  }
  const printed = output.replace(`\n${prompt('tools/shell', 'exited', { exitCode: 0 })}`, '');
  return [shorten(printed, outputLimit(scope)), ...ran.remarks].join('\n\n');
}
