// A kind of sub-agent is a file: its name, a description, its limits, and what the sub-agent is told.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { catalogueModels } from '../models/catalogue.ts';
import { promptsFolder } from '../platform/prompt-files.ts';
import { providerOf } from '../protocol/events/models.ts';
import { flagField, listField, parseMarkdown, parseToml, textField } from './front-matter.ts';
import { type Loaded, lastOfEachName, load, type Reading, type Source, tokensOf } from './loading.ts';
import { filesOf } from './places.ts';

const fieldsSchema = z.object({
  name: textField,
  description: textField,
  model: textField,
  tools: z.union([listField, z.record(z.string(), z.boolean())], 'expected a list').optional(),
  disallowedTools: listField,
  readOnly: flagField,
  readonly: flagField,
  permissionMode: textField,
  // OpenCode's fields.
  permission: z.record(z.string(), z.unknown()).optional(),
  mode: textField,
  disable: flagField,
  // Codex's fields.
  sandbox_mode: textField,
  developer_instructions: textField,
});

export interface AgentKind {
  name: string;
  description: string;
  body: string;
  readOnly: boolean;
  /** The name as the file has it, which `modelMeant` resolves. */
  model?: string;
  /** The only tools that it has, and those that it lacks, under any agent's names. */
  tools?: string[];
  withoutTools?: string[];
}

async function readKind(fileName: string, text: string, file: string): Promise<Reading<AgentKind>> {
  const { fields, body } = file.endsWith('.toml')
    ? { fields: parseToml(file, text, fieldsSchema), body: '' }
    : await parseMarkdown(file, text, fieldsSchema);
  const { description, model, tools, permission = {} } = fields;
  if (!description)
    return { state: 'broken', problem: `${file} has no description. Add one that says when to use it.` };
  if (fields.disable || fields.mode === 'primary')
    return { state: 'unused', problem: 'It is not marked as a sub-agent.' };
  const refused = Object.entries({ ...(!Array.isArray(tools) && tools), ...permission })
    .filter(([, setting]) => setting === false || setting === 'deny')
    .flatMap(([tool]) => (tool === 'edit' && permission.edit ? ['edit', 'write'] : [tool]));
  const withoutTools = [...(fields.disallowedTools ?? []), ...refused];
  const value = {
    name: (fields.name || fileName).toLowerCase(),
    description: description.replace(/\s+/g, ' '),
    body: fields.developer_instructions ?? body,
    readOnly:
      Boolean(fields.readOnly ?? fields.readonly) ||
      fields.permissionMode === 'plan' ||
      fields.sandbox_mode === 'read-only',
    model,
    tools: Array.isArray(tools) ? tools : undefined,
    withoutTools: withoutTools.length > 0 ? withoutTools : undefined,
  };
  return { name: value.name, description, tokens: tokensOf(`${value.name}: ${description}`, value.body), value };
}

/** A project's kind replaces the user's kind of the same name. */
export async function loadAgentKinds(source: Source): Promise<Loaded<AgentKind>[]> {
  const loaded = filesOf('agents', source).map((place) =>
    load('agent', place, source, (text, file) => readKind(place.name, text, file)),
  );
  return lastOfEachName(await Promise.all(loaded));
}

export async function builtInKinds(): Promise<AgentKind[]> {
  const folder = path.join(promptsFolder, 'agents');
  const readings = fs.readdirSync(folder).map((file) => {
    const text = fs.readFileSync(path.join(folder, file), 'utf8').replaceAll('\r\n', '\n');
    return readKind(path.basename(file, '.md'), text, file);
  });
  return (await Promise.all(readings)).flatMap(({ value }) => value ?? []);
}

/**
 * PROVIDER/ID is taken as it is. An alias such as `haiku`, or a bare id, is looked up among the models of the
 * parent's own provider. Undefined means the parent's model.
 */
export function modelMeant(written: string | undefined, current: string | undefined): string | undefined {
  if (!written || written.includes('/')) return written || undefined;
  const wanted = written.toLowerCase().replace(/\[.*/, '');
  const family = /^(haiku|sonnet|opus|fable)$/.test(wanted) && new RegExp(`/claude-${wanted}-\\d([.-]\\d)?$`);
  return catalogueModels
    .map(({ name }) => name)
    .filter((name) => current && providerOf(name) === providerOf(current))
    .filter((name) => (family ? family.test(name) : name.endsWith(`/${wanted}`)))
    .sort()
    .at(-1);
}
