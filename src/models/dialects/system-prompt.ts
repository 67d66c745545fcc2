// A dialect's system prompt: its prompt.md, with the parts that it includes and the names of its tools filled in.

import Mustache, { type TemplateSpans } from 'mustache';
import { fillTemplate } from '../../platform/prompt-files.ts';
import { describeProblem, Problem } from '../../protocol/problem.ts';
import { patchTool } from '../../protocol/tools.ts';
import type { Manifest, PromptPart } from './folder.ts';

type Parts = Map<string, PromptPart>;
type Values = Record<string, string | boolean>;

function valuesFor(tools: Manifest['tools'], narration: Manifest['narration']): Values {
  return {
    read_tool: 'read',
    edit_tool: tools === 'patch' ? patchTool : 'edit',
    create_tool: tools === 'patch' ? patchTool : 'write',
    search_tool: tools === 'minimal' ? 'shell' : 'grep',
    shell_tool: 'shell',
    patch_tools: tools === 'patch',
    minimal_tools: tools === 'minimal',
    channel_narration: narration === 'channel',
    text_narration: narration === 'text',
    intent_narration: narration === 'intent',
  };
}

const tagsIn = (spans: TemplateSpans): TemplateSpans =>
  spans.flatMap((span) => (Array.isArray(span[4]) ? [span, ...tagsIn(span[4] as TemplateSpans)] : [span]));

/** Mustache renders a name that it does not know as nothing, which would quietly lose a piece of the prompt. */
function check({ file, template }: PromptPart, parts: Parts, values: Values, within: string[]): void {
  const refuse = (cause: string) => new Problem('dialect.invalid', `${file}: ${cause}.`);
  let spans: TemplateSpans;
  try {
    spans = Mustache.parse(template);
  } catch (error) {
    throw refuse(`${describeProblem(error).message}. Close it, or remove its opening braces`);
  }
  for (const [kind, name] of tagsIn(spans)) {
    if (kind === '>') {
      const part = parts.get(name);
      if (!part) throw refuse(`{{> ${name}}} needs a file ${name}.md`);
      if (within.includes(name)) throw refuse(`{{> ${name}}} includes itself`);
      check(part, parts, values, [...within, name]);
    } else if (['name', '&', '#', '^'].includes(kind) && !Object.hasOwn(values, name)) {
      throw refuse(`{{${name}}} is not one of ${Object.keys(values).join(', ')}`);
    }
  }
}

export function renderPrompt(parts: Parts, tools: Manifest['tools'], narration: Manifest['narration']): string {
  const main = parts.get('prompt');
  if (!main) throw new Error('The default dialect has no prompt.md');
  const values = valuesFor(tools, narration);
  check(main, parts, values, ['prompt']);
  const text = fillTemplate(main.template, values, (name) => parts.get(name)?.template ?? '').trim();
  if (!text) throw new Problem('dialect.invalid', `${main.file} is empty. Write a prompt there, or delete the file.`);
  return text;
}
