// Turns what a model wrote into a call. A slip with one reading is repaired, and any other is explained to the model.

import { Allow, parse as parsePartial } from 'partial-json';
import { z } from 'zod';
import { prompt } from '../../platform/prompt-files.ts';
import type { CallPart } from '../../protocol/events/conversation.ts';
import { oneLine } from '../../protocol/text/wording.ts';
import type { Tool } from '../../tools/tool.ts';
import { deriveNarration } from '../narration/derived-narration.ts';
import { fitArguments, type JsonSchema } from './arguments.ts';
import { isRecord, readJson } from './json.ts';
import { fold, intentNames, toolMeant } from './names.ts';
import type { Findings } from './options.ts';

type Args = Record<string, unknown>;

export type CallReading =
  | { tool: Tool; args: Args; intent?: string; repairs: string[] }
  | { tool?: Tool; name: string; args: Args; intent?: string; subject: string; error: string };

/** How much of a call's arguments is looked at while they stream. The intent and the subject come first. */
const previewLength = 2000;

const jsonSchemas = new WeakMap<z.ZodObject, JsonSchema>();

const schemaOf = ({ schema }: Tool): JsonSchema => {
  const json = jsonSchemas.get(schema) ?? z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  jsonSchemas.set(schema, json);
  return json;
};

function findTool(written: string, input: string, tools: Tool[]): Tool | undefined {
  const names = tools.map(({ name }) => name);
  const meant = toolMeant(written, names, () => argumentsIn(input));
  // Models often call an unlisted tool by its own name, once a search has shown it to them.
  const unlisted = () => tools.flatMap((tool) => tool.dispatch?.({ tool: written })?.tool ?? [])[0];
  return tools.find(({ name }) => name === meant) ?? unlisted();
}

/** The arguments of a grammar tool that was given its text as it is. */
const rawArguments = (input: string, tool?: Tool): Args | undefined =>
  tool?.grammar && !/^\s*(?:[{"]|```json|$)/.test(input) ? { [tool.grammar.argument]: input } : undefined;

/** Whatever can be made of unfinished or broken arguments. It is shown, and never run. */
function glimpse(input: string, tool?: Tool): Args {
  const start = input.slice(0, previewLength);
  try {
    const value: unknown = rawArguments(start, tool) ?? parsePartial(start, Allow.STR | Allow.COLLECTION);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

/** Enough of a call's arguments to tell its tool by, even if they are unfinished, or their JSON needs mending. */
function argumentsIn(input: string): Args {
  const start = input.slice(0, previewLength);
  let reading = readJson(start);
  if ('value' in reading && typeof reading.value === 'string') reading = readJson(reading.value);
  return 'value' in reading && isRecord(reading.value) ? reading.value : glimpse(start);
}

function parseArguments(call: CallPart, tool: Tool | undefined, { repairs, faults }: Findings): Args | undefined {
  const raw = rawArguments(call.input, tool);
  if (raw) {
    if (!call.freeform) repairs.push('read the arguments as plain text');
    return raw;
  }
  let reading = readJson(call.input.trim() || '{}');
  if ('value' in reading && typeof reading.value === 'string') {
    repairs.push('decoded the arguments twice');
    const inner = rawArguments(reading.value, tool);
    if (inner) return inner;
    reading = readJson(reading.value);
  }
  if ('fault' in reading) faults.push(prompt('call-repair', reading.fault, reading));
  else if (!isRecord(reading.value)) faults.push(prompt('call-repair', 'not-object'));
  else {
    if (reading.mended) repairs.push('mended the JSON');
    return reading.value;
  }
  return undefined;
}

/** Separates the sentence for the user from the arguments for the tool, which keeps any that it has a use for. */
function takeIntent(written: Args, schema: JsonSchema, repairs: string[]): { intent?: string; rest: Args } {
  const isOwn = (key: string) => Boolean(schema.additionalProperties) || Object.hasOwn(schema.properties ?? {}, key);
  const keys = intentNames.flatMap((name) =>
    Object.keys(written).filter((key) => fold(key) === name && (key === 'intent' || !isOwn(key))),
  );
  const said = keys.find((key) => typeof written[key] === 'string' && written[key].trim());
  for (const key of keys) if (key !== 'intent') repairs.push(key === said ? `read ${key} as intent` : `ignored ${key}`);
  return {
    intent: said && String(written[said]).trim(),
    rest: Object.fromEntries(Object.entries(written).filter(([key]) => !keys.includes(key))),
  };
}

function explain(issue: z.core.$ZodIssue): string {
  const name = issue.path.join('.') || 'arguments';
  const missing = issue.code === 'invalid_type' && issue.input === undefined;
  return prompt('call-repair', missing ? 'missing' : 'invalid', { name, message: issue.message });
}

function signature(schema: JsonSchema): string {
  const names = Object.keys(schema.properties ?? {}).map((name) =>
    schema.required?.includes(name) ? name : `${name}?`,
  );
  return ['intent', ...names].join(', ');
}

/** Finds the tool that the model may have meant: one that requires an argument which the named tool does not know. */
const toolTaking = (args: Args, named: Tool, tools: Tool[]): Tool | undefined =>
  tools.find(
    (tool) =>
      tool.schema.safeParse(args).success &&
      schemaOf(tool).required?.some((name) => !Object.hasOwn(named.schema.shape, name)),
  );

/** A call to a dispatcher is read as the call that it stands for, so that rules, hooks and the user see the real tool. */
export function readCall(call: CallPart, tools: Tool[]): CallReading {
  const outer = readDirectCall(call, tools);
  const inner = 'error' in outer ? undefined : outer.tool.dispatch?.(outer.args);
  if (!inner) return outer;
  const input = JSON.stringify({ intent: outer.intent, ...inner.args });
  return readDirectCall({ ...call, name: inner.tool.name, input }, [inner.tool]);
}

function readDirectCall(call: CallPart, tools: Tool[]): CallReading {
  const tool = findTool(call.name, call.input, tools);
  const schema = tool ? schemaOf(tool) : {};
  const findings: Findings = { repairs: [], faults: [] };
  const { repairs, faults } = findings;
  if (tool && tool.name !== call.name) repairs.push(`read ${oneLine(call.name, 60)} as ${tool.name}`);

  const written = call.truncated ? undefined : parseArguments(call, tool, findings);
  const { intent, rest } = takeIntent(written ?? glimpse(call.input, tool), schema, repairs);
  const name = tool?.name ?? oneLine(call.name, 60);
  const args = tool ? fitArguments(rest, schema, written ? findings : { repairs: [], faults: [] }) : rest;
  const refuse = (section: string, values: Args) => ({
    tool,
    name,
    args,
    intent,
    subject: subjectOf(tool, args),
    error: prompt('call-repair', section, { name, ...values }),
  });

  if (call.truncated) return refuse('truncated', {});
  if (!tool) return refuse('unknown-tool', { tools: tools.map((each) => each.name).join(', ') });
  if (written) {
    const checked = tool.schema.safeParse(args, { reportInput: true });
    if (checked.success && faults.length === 0) return { tool, args: checked.data, intent, repairs };
    faults.push(...(checked.error?.issues.map(explain) ?? []));
  }
  const other = written && !tool.schema.safeParse(args).success && toolTaking(rest, tool, tools);
  if (other)
    return refuse('other-tool', {
      other: other.name,
      otherSignature: signature(schemaOf(other)),
      signature: signature(schema),
    });
  return refuse('refused', { faults: faults.slice(0, 10), signature: signature(schema) });
}

/** The file, command or pattern of a call, even when its arguments are unfinished or wrong. */
function subjectOf(tool: Tool | undefined, args: Args): string {
  if (!tool) return '';
  const { shape } = tool.schema;
  const fits = ([key, value]: [string, unknown]) =>
    Object.hasOwn(shape, key) ? z.safeParse(shape[key], value).success : schemaOf(tool).additionalProperties;
  return tool.subject(Object.fromEntries(Object.entries(args).filter(fits)));
}

/** What to show for a call whose arguments are still streaming. */
export function previewCall(
  name: string,
  partialInput: string,
  tools: Tool[],
): { tool: string; narration: string; subject: string } {
  const tool = findTool(name, partialInput, tools);
  const schema = tool ? schemaOf(tool) : {};
  const { intent, rest } = takeIntent(glimpse(partialInput, tool), schema, []);
  const args = tool ? fitArguments(rest, schema, { repairs: [], faults: [] }) : rest;
  const shown = tool?.name ?? oneLine(name, 60);
  return { tool: shown, narration: intent ?? deriveNarration(shown, args), subject: subjectOf(tool, args) };
}
