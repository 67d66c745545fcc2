// Parses the YAML front matter and the TOML of skills, commands, rules and sub-agent files.

import { TomlError, parse as tomlValue } from 'smol-toml';
import { z } from 'zod';
import { describeIssues } from '../protocol/invalid-values.ts';
import { Problem } from '../protocol/problem.ts';

const frontMatter = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;

/** Reads a field as text, even where YAML sees a number, or a list as in `argument-hint: [file]`. */
export const textField = z
  .union([z.string(), z.number(), z.array(z.unknown())], 'expected text')
  .transform((value) => (Array.isArray(value) ? value.map((item) => `[${hintOf(item)}]`).join(' ') : `${value}`.trim()))
  .optional();

const hintOf = (item: unknown): string =>
  item && typeof item === 'object' ? Object.entries(item).flat().join(': ') : String(item);

export const flagField = z.union([z.boolean(), z.stringbool()], 'expected true or false').optional();

/** A list, or its items in one string. Brackets keep their commas, as in `Bash(a, b)` and `*.{ts,tsx}`. */
export const listField = z
  .union([z.array(z.string()), z.string()], 'expected a list')
  .transform((value) => (Array.isArray(value) ? value : (value.match(/(?:\(.*?\)|\{.*?\}|[^\s,"'])+/g) ?? [])))
  .optional();

const invalid = (file: string, line: number | undefined, cause: string) =>
  new Problem('file.invalid', `${file}${line ? `, line ${line}` : ''}: ${cause}.`);

/** A field that is left empty counts as absent. */
function fit<Schema extends z.ZodType>(file: string, text: string, data: unknown, schema: Schema): z.infer<Schema> {
  if (typeof data !== 'object' || Array.isArray(data)) throw invalid(file, 2, 'expected lines of "name: value"');
  const result = schema.safeParse(Object.fromEntries(Object.entries(data ?? {}).filter(([, value]) => value !== null)));
  if (result.success) return result.data;
  const first = result.error.issues.slice(0, 1);
  const line = text.split('\n').findIndex((one) => one.split(/[:=]/)[0]?.trim() === first[0]?.path[0]) + 1;
  throw invalid(file, line, describeIssues(first));
}

/** `text` must have Unix line ends. Broken front matter throws a Problem that names the line. */
export async function parseMarkdown<Schema extends z.ZodType>(
  file: string,
  text: string,
  schema: Schema,
): Promise<{ fields: z.infer<Schema>; body: string }> {
  const [matched = '', head = ''] = frontMatter.exec(text) ?? [];
  if (!matched && /^\s*---[ \t]*\n[\w-]+:/.test(text)) throw invalid(file, 1, 'the front matter has no closing ---');
  const data = head.trim() ? await parseHead(file, head) : {};
  return { fields: fit(file, text, data, schema), body: text.slice(matched.length).trim() };
}

async function parseHead(file: string, head: string): Promise<unknown> {
  const { parseDocument } = await import('yaml');
  const parse = (yaml: string) => parseDocument(yaml, { uniqueKeys: false });
  // People write `description: Use it when: …`, `globs: *.ts` and `argument-hint: [a] [b]`, and mean plain text.
  const quoted = head
    .replaceAll('\u00a0', ' ')
    .replace(/^([\w-]+: +| *- +)(\S.*)$(?!\n[ \t]+[^\s-])/gm, (line, lead, value) =>
      value.startsWith('*') || (parse(`key: ${value}`).errors.length > 0 && !/^(\[[^\]]*|\{[^}]*|[\w-]+:)$/.test(value))
        ? lead + JSON.stringify(value.trim())
        : line,
    );
  const document = parse(quoted);
  const [error] = document.errors;
  if (error) throw invalid(file, (error.linePos?.[0].line ?? 0) + 1, error.message.split(' at line')[0] ?? '');
  try {
    return document.toJS();
  } catch (cause) {
    throw invalid(file, undefined, (cause as Error).message);
  }
}

export function parseToml<Schema extends z.ZodType>(file: string, text: string, schema: Schema): z.infer<Schema> {
  try {
    return fit(file, text, tomlValue(text), schema);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw invalid(file, error.line, error.message.split('\n')[0]?.replace('Invalid TOML document: ', '') ?? '');
  }
}
