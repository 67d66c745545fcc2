import { parse, type YAMLParseError } from 'yaml';
import type { z } from 'zod';
import { Problem } from '../protocol/problem.ts';
import { readTextFile } from '../workspace/json-file.ts';

/** Reads a Markdown file whose YAML front matter fits `schema`. A broken one is a Problem that names the line or field. */
export function readMarkdownFile<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
): { fields: z.infer<Schema>; body: string } {
  const text = (readTextFile(file) ?? '').replace(/\r\n?/g, '\n');
  const [matched = '', head = ''] = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? [];
  // People write `description: Use it when: …`, which YAML would read as a nested map.
  const quoted = head.replace(
    /^([\w-]+:) +([^\s"'|>[{].*: .*)$/gm,
    (_, key, value) => `${key} ${JSON.stringify(value.trim())}`,
  );
  let data: unknown;
  try {
    data = parse(quoted, { logLevel: 'error' }) ?? {};
  } catch (error) {
    const { linePos, message } = error as YAMLParseError;
    throw new Problem(
      'file.invalid',
      `${file}, line ${(linePos?.[0].line ?? 0) + 1}: ${message.split(' at line')[0]}.`,
    );
  }
  const result = schema.safeParse(data);
  if (result.success) return { fields: result.data, body: text.slice(matched.length).trim() };
  const faults = result.error.issues.map(({ path, message }) => `"${path.join('.')}": ${message}`);
  throw new Problem('file.invalid', `${file}: ${faults.join('; ')}.`);
}
