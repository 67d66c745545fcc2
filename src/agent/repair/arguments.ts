// Fits a model's arguments to a tool's JSON schema, where that can be done in only one way.
import { isDeepStrictEqual } from 'node:util';
import { quote } from 'shell-quote';
import type { z } from 'zod';
import { prompt } from '../../platform/prompt-files.ts';
import { isRecord, readJson } from './json.ts';
import { argumentMeant, choiceMeant, fold } from './names.ts';
import { type Findings, translateOptions } from './options.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Other agents' arguments, with the values at which they change nothing and so can be dropped. */
const idleValues = new Map<string, unknown[]>([
  ['workdir', ['', '.', './']],
  ['cwd', ['', '.', './']],
  ['runinbackground', [false]],
  ['isbackground', [false]],
  ['background', [false]],
  ['multiline', [false]],
  // A search always gives numbered lines, which also say what the other modes would.
  ['n', [true, false]],
  ['outputmode', ['content', 'files_with_matches', 'count']],
]);

/** `activeForm` is only a second wording of a to-do item. */
const asksNothing = (key: string, value: unknown): boolean =>
  value === null || key === 'activeForm' || Boolean(idleValues.get(fold(key))?.includes(value));

const asSchema = (schema: unknown): JsonSchema => (isRecord(schema) ? schema : {});

function commandFrom(argv: string[]): string | undefined {
  const [program = '', flag = '', script] = argv;
  if (argv.length === 1) return program;
  if (argv.length === 3 && /(^|\/)(ba|z)?sh$/.test(program) && /^-l?c$/.test(flag)) return script;
  // A list of whole commands, or one with operators in it, is not an argv.
  return /\s/.test(program) || argv.some((word) => /^[|&;<>]+$/.test(word)) ? undefined : quote(argv);
}

/** The value in the type that the schema wants, or undefined when it has that type already or cannot be given it. */
function convert(value: unknown, schema: JsonSchema, place: string): unknown {
  const { type } = schema;
  if (type === 'string' && typeof value === 'number' && /(^|\.)id$/.test(place)) return String(value);
  if (type === 'string' && place === 'command' && Array.isArray(value)) {
    return value.length > 0 && value.every((word) => typeof word === 'string') ? commandFrom(value) : undefined;
  }
  if (typeof value !== 'string') return undefined;
  if (schema.enum) return schema.enum.includes(value) ? undefined : choiceMeant(value, schema.enum.map(String));
  if ((type === 'number' || type === 'integer') && /^-?\d+(\.\d+)?$/.test(value.trim())) return Number(value);
  if (type === 'boolean' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  if (type !== 'array' && type !== 'object') return undefined;
  const reading = readJson(value);
  return 'value' in reading && typeof reading.value === 'object' ? (reading.value ?? undefined) : undefined;
}

function fitValue(written: unknown, schema: JsonSchema, place: string, findings: Findings): unknown {
  const converted = convert(written, schema, place);
  if (converted !== undefined) findings.repairs.push(`converted the value of ${place}`);
  const value = converted ?? written;
  if (Array.isArray(value)) {
    return value.map((item, index) => fitValue(item, asSchema(schema.items), `${place}.${index}`, findings));
  }
  return isRecord(value) && schema.properties ? fitArguments(value, schema, findings, `${place}.`) : value;
}

const takesNull = (schema: JsonSchema): boolean =>
  [schema.type].flat().includes('null') || (schema.anyOf ?? []).some(takesNull);

export function fitArguments(
  written: Record<string, unknown>,
  schema: JsonSchema,
  findings: Findings,
  prefix = '',
): Record<string, unknown> {
  const known = Object.keys(schema.properties ?? {});
  const options = schema.additionalProperties ? written : translateOptions(written, known, findings);
  const fitted = new Map<string, unknown>();
  for (const [key, value] of Object.entries(options)) {
    if (schema.additionalProperties && !known.includes(key)) {
      fitted.set(key, value);
      continue;
    }
    const name = argumentMeant(key, known);
    if (name === undefined || (name !== key && value === '' && asksNothing(key, value))) {
      if (asksNothing(key, value)) {
        findings.repairs.push(`ignored ${prefix}${key}, which asked for nothing`);
      } else findings.faults.push(prompt('call-repair', 'unknown-argument', { name: prefix + key }));
      continue;
    }
    const property = asSchema(schema.properties?.[name]);
    // Strict function calling has no other way to leave an argument out, so this is not counted as a repair.
    if (value === null && !takesNull(property)) continue;
    if (name !== key) findings.repairs.push(`read ${prefix}${key} as ${name}`);
    const result = fitValue(value, property, prefix + name, findings);
    if (fitted.has(name) && !isDeepStrictEqual(fitted.get(name), result)) {
      findings.faults.push(prompt('call-repair', 'twice', { name: prefix + name }));
    } else fitted.set(name, result);
  }
  return Object.fromEntries(fitted);
}
