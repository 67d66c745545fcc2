// JSON files that people write: comments, trailing commas and a byte-order mark are all fine.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import writeFileAtomic from 'write-file-atomic';
import type { z } from 'zod';
import { describeIssues } from '../protocol/invalid-values.ts';
import { causeOf, Problem, sentence } from '../protocol/problem.ts';
import { parseObject } from '../protocol/text/parse-object.ts';

/** In characters. A longer file was probably written by a program, so the faster JSON.parse is tried first. */
const longestByHand = 200_000;
/** Claude Code's ~/.claude.json, which names MCP servers, can grow to many megabytes. */
const largestMb = 32;

/** The text of a file that a person wrote, or undefined when there is none. `source` is a copy to read in its place. */
export function readTextFile(file: string, source = file): string | undefined {
  try {
    // Most of these files are missing and are looked for at every step, and an error is slow to make.
    const stats = fs.statSync(source, { throwIfNoEntry: false });
    if (!stats) return undefined;
    // A cloned project may link the name to a device or a pipe, whose reading would never end.
    if (!stats.isFile() && fs.realpathSync(source) !== os.devNull) throw new Error('it is not a plain file.');
    if (stats.size > largestMb * 1e6) throw new Error(`it is over ${largestMb} MB. Shorten it.`);
    return new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(source));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    const cause =
      code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'it is not UTF-8. Save it as UTF-8' : causeOf(error, 'it');
    throw new Problem('file.unreadable', `${file} cannot be read: ${cause}.`);
  }
}

function valueIn(file: string, text: string): unknown {
  const invalid = (offset: number, cause: string) => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    return new Problem('file.invalid', `${file}, ${place}: ${cause}`);
  };
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const cause = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw invalid(error.offset, `${cause}. Correct the JSON there.`);
  }
  const open: Set<string>[] = [];
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(name, offset) {
      // A repeated key would silently replace the first, even deny rules. Keys such as "//" are only comments.
      if (open.at(-1)?.has(name) && /^(?!comment)[a-z]/i.test(name)) {
        throw invalid(offset, `"${name}" is there twice. Join the two.`);
      }
      open.at(-1)?.add(name);
    },
  });
  return value;
}

/** An error in the `edited` field is shown beside its control, so it names neither the file nor the field. */
function parseJson<Schema extends z.ZodType>(
  file: string,
  text: string,
  schema: Schema,
  edited?: string[],
): z.infer<Schema> {
  const value = (text.length > longestByHand && parseObject(text)) || valueIn(file, text);
  const result = schema.safeParse(value ?? {});
  if (result.success) return result.data;
  const { issues } = result.error;
  const own = issues.filter(({ path: field }) => edited?.every((key, depth) => field[depth] === key));
  if (own.length > 0) throw new Problem('file.invalid', sentence(describeIssues(own, () => 'this')));
  throw new Problem('file.invalid', `${file}: ${describeIssues(issues)}.`);
}

/** Returns undefined when there is no such file. A broken one is a Problem that names the file and the line or field. */
export function readJsonFile<Schema extends z.ZodType>(
  file: string,
  schema: Schema,
  source = file,
): z.infer<Schema> | undefined {
  const text = readTextFile(file, source);
  return text === undefined ? undefined : parseJson(file, text, schema);
}

/** Sets or removes one value and keeps the rest, comments too. Writes nothing unless the result fits the schema. */
export function editJsonFile(file: string, schema: z.ZodType, field: string[], value: unknown): void {
  const before = readTextFile(file) ?? '';
  const current = parse(before, [], { allowTrailingComma: true });
  if (value === undefined && field.reduce((inner, key) => inner?.[key], current) === undefined) return;
  const after = applyEdits(
    before,
    modify(before, field, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }),
  );
  parseJson(file, after, schema, field);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  writeFileAtomic.sync(file, after);
}
