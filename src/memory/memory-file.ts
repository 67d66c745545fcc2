// One memory is one Markdown file. Its text is all that a person has to write; the front matter is optional.
import { z } from 'zod';
import { flagField, parseMarkdown, textField } from '../extensions/front-matter.ts';
import { readTextFile } from '../platform/json-file.ts';
import type { Memory } from '../protocol/commands/memory.ts';
import { memoryCauseSchema } from '../protocol/events/memory.ts';
import { Problem } from '../protocol/problem.ts';
import { checkRule } from '../safety/policy/rules.ts';

/** The most characters of memories that a model is given. */
export const noteRoom = 4000;

const fieldsSchema = z.strictObject({
  enforced: flagField,
  rules: z.union([z.array(z.string()), z.string().transform((rule) => [rule])], 'expected a list of rules').optional(),
  at: z
    .string('expected a date, such as 2027-01-31')
    .refine((date) => !Number.isNaN(Date.parse(date)), 'expected a date, such as 2027-01-31')
    .optional(),
  cause: memoryCauseSchema.optional(),
  project: textField,
  session: textField,
  event: z.coerce.number().int().optional(),
  call: textField,
  caution: textField,
  keptByMode: flagField,
});

/** All that a file holds. Its name is the memory's id, and its folder gives the scope and the state. */
export type Contents = Omit<Memory, 'id' | 'scope' | 'state' | 'file'>;

/** Throws a Problem that names the file and the cause. `savedAt` stands in for a date that the file does not give. */
export async function readMemoryFile(file: string, savedAt: number): Promise<Contents | undefined> {
  const invalid = (cause: string) => new Problem('file.invalid', `${file}${cause}`);
  const whole = readTextFile(file);
  if (whole === undefined) return undefined;
  if (whole.includes('\0')) throw invalid(' is not UTF-8 text. Save it as UTF-8.');
  if (whole.length > 4 * noteRoom) throw invalid(tooLong);
  const { fields, body: text } = await parseMarkdown(file, whole.replace(/\r\n?/g, '\n'), fieldsSchema);
  if (!text) throw invalid(' has no text. Write the fact into it, or delete it.');
  if (text.length > noteRoom) throw invalid(tooLong);
  const { rules = [], enforced = rules.length > 0, at, cause, project = '', session, event = 0, call } = fields;
  for (const rule of rules) {
    const fault = checkRule(rule);
    if (fault) throw invalid(`: "${rule}" is not a rule. ${fault}`);
  }
  return {
    text,
    at: at ? Date.parse(at) : savedAt,
    source: cause && session ? { cause, project, sessionId: session, seq: event, callId: call } : undefined,
    caution: fields.caution,
    keptByMode: fields.keptByMode,
    enforced: enforced ? { rules } : undefined,
  };
}

const tooLong = ` is over ${noteRoom.toLocaleString('en')} characters. Split it, or move it to AGENTS.md.`;

export function memoryFileText({ text, at, source, caution, keptByMode, enforced }: Contents): string {
  const fields: z.input<typeof fieldsSchema> = {
    enforced: enforced && true,
    rules: enforced?.rules,
    at: new Date(at).toISOString(),
    cause: source?.cause,
    project: source?.project,
    session: source?.sessionId,
    event: source?.seq,
    call: source?.callId,
    caution,
    keptByMode,
  };
  // A JSON value is valid YAML.
  const lines = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${JSON.stringify(value)}` : []));
  return ['---', ...lines, '---', text, ''].join('\n');
}
