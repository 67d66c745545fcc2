// Skills and slash commands. Both are a text with a name, and the user can call either as /name.
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { z } from 'zod';
import { SeenFiles } from '../../safety/held-files/seen-files.ts';
import { flagField, listField, parseMarkdown, textField } from '../front-matter.ts';
import { type Loaded, lastOfEachName, load, type Reading, type Source, tokensOf } from '../loading.ts';
import { filesOf, type Place } from '../places.ts';

const longestDescription = 1024;

const fieldsSchema = z.object({
  name: textField,
  description: textField,
  when_to_use: textField,
  whenToUse: textField,
  'argument-hint': textField,
  arguments: listField.catch(undefined),
  'disable-model-invocation': flagField,
  disableModelInvocation: flagField,
  'user-invocable': flagField,
});

export interface Template extends Pick<Place, 'path' | 'owner' | 'scope'> {
  kind: 'skill' | 'command';
  name: string;
  description: string;
  hint?: string;
  body: string;
  argumentNames: string[];
  forModel: boolean;
  forUser: boolean;
}

/** When names clash, the project's wins over the user's, and then a skill over a command. */
export async function loadTemplates(source: Source): Promise<Loaded<Template>[]> {
  const found = [
    ...filesOf('commands', source).map((place) => ({ place, kind: 'command' as const })),
    ...filesOf('skills', source).map((place) => ({ place, kind: 'skill' as const })),
  ].sort((a, b) => Number(a.place.scope === 'project') - Number(b.place.scope === 'project'));
  const loaded = [];
  for (const { place, kind } of found) {
    loaded.push(await load(kind, place, source, (text, file) => readTemplate(kind, place, source, text, file)));
    // A user may have hundreds of templates, and the engine must stay responsive.
    await pause();
  }
  return lastOfEachName(loaded);
}

async function readTemplate(
  kind: Template['kind'],
  place: Place & { name: string },
  source: Source,
  text: string,
  file: string,
): Promise<Reading<Template>> {
  const { fields, body } = await parseMarkdown(file, text, fieldsSchema);
  const name = ((kind === 'skill' && fields.name) || place.name).replace(/\s+/g, '-');
  const description = [
    fields.description || body.split('\n')[0]?.replace(/^#+/, ''),
    fields.when_to_use,
    fields.whenToUse,
  ]
    .join(' ')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, longestDescription)
    .toWellFormed();
  if (!body && !description) return { state: 'unused', problem: 'It is empty.' };
  const hidden = fields['disable-model-invocation'] ?? fields.disableModelInvocation;
  const forModel = kind === 'skill' && !hidden && (await codexLetsModelChoose(place, source));
  const waits = place.scope === 'project' && inlineCommands(body).length > 0 && !source.trusted();
  return {
    name,
    description,
    tokens: tokensOf(forModel ? `${name}: ${description}` : '', body),
    ...(waits && { state: 'untrusted', problem: 'It runs commands of its own.' }),
    value: {
      ...place,
      kind,
      name,
      description,
      body: body || description,
      hint: fields['argument-hint'],
      argumentNames: fields.arguments ?? [],
      forModel,
      forUser: fields['user-invocable'] ?? true,
    },
  };
}

const codexSchema = z.object({ policy: z.object({ allow_implicit_invocation: flagField }).optional() });

/** Codex keeps this one flag in a file beside the skill. */
async function codexLetsModelChoose(place: Place, source: Source): Promise<boolean> {
  const beside = { ...place, path: path.join(path.dirname(place.path), 'agents', 'openai.yaml') };
  if (!new SeenFiles(source.home).exists(beside.path)) return true;
  const { value } = await load('skill', beside, source, async (text, file) => ({
    value: (await parseMarkdown(file, `---\n${text.replace(/^---\n/, '')}\n---`, codexSchema)).fields,
  }));
  return value?.policy?.allow_implicit_invocation ?? true;
}

/** A command after `!` in backticks, or in a block fenced with ```!. */
const inline = /(?<!\S)!`([^`\n]+)`|^```![ \t]*\n([\s\S]*?)\n```[ \t]*$/gm;

export interface TemplatePiece {
  text: string;
  /** `text` is a command, whose output takes its place. */
  shell: boolean;
}

export function splitTemplate(template: string): TemplatePiece[] {
  const pieces: TemplatePiece[] = [];
  let from = 0;
  for (const { 0: whole, 1: short, 2: block = '', index } of template.matchAll(inline)) {
    pieces.push({ text: template.slice(from, index), shell: false }, { text: short ?? block, shell: true });
    from = index + whole.length;
  }
  return [...pieces, { text: template.slice(from), shell: false }];
}

export const inlineCommands = (template: string): string[] =>
  splitTemplate(template.replace(/\r\n?/g, '\n')).flatMap(({ text, shell }) => (shell ? [text] : []));
