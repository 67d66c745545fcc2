// A server's tools as a model is told of them, and which of them a request lists.
import { z } from 'zod';
import { prompt } from '../../platform/prompt-files.ts';
import type { ToolSpec } from '../../protocol/events/conversation.ts';
import type { ServerTool } from '../catalogue.ts';
import type { Server } from '../server.ts';

/** OpenAI takes 128 tools in all. */
const mostListed = 100;

const specs = new WeakMap<ServerTool, ToolSpec>();

/** The name under which a model gives the `intent` of a tool that has one of its own. */
export function ownIntentName({ inputSchema: { properties = {} } }: ServerTool): string | undefined {
  if (!Object.hasOwn(properties, 'intent')) return undefined;
  let name = 'tool_intent';
  while (Object.hasOwn(properties, name)) name += '_';
  return name;
}

export const renameKey = <T>(record: Record<string, T>, from?: string, to?: string): Record<string, T> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key === from && to ? to : key, value]));

export function specOfServerTool(tool: ServerTool): ToolSpec {
  const { properties = {}, required = [], ...rest } = tool.inputSchema;
  const own = ownIntentName(tool);
  const spec = specs.get(tool) ?? {
    name: tool.wireName,
    description: tool.description,
    parameters: {
      ...rest,
      properties: {
        intent: { type: 'string', description: prompt('calls', 'intent') },
        ...renameKey(properties, 'intent', own),
      },
      required: [...new Set(['intent', ...required.map((name) => (name === 'intent' && own ? own : name))])],
    },
  };
  specs.set(tool, spec);
  return spec;
}

export const tokensOf = (tool: ServerTool): number => Math.ceil(JSON.stringify(specOfServerTool(tool)).length / 4);

/** Detects what some providers refuse: keywords from older JSON Schema drafts, and an array without `items`. */
function hasRefusedPart(node: unknown): boolean {
  if (typeof node !== 'object' || node === null) return false;
  const { type, items, required, exclusiveMinimum, exclusiveMaximum } = node as Record<string, unknown>;
  return (
    ([type].flat().includes('array') && (!items || Array.isArray(items))) ||
    [required, exclusiveMinimum, exclusiveMaximum].some((value) => typeof value === 'boolean') ||
    Object.values(node).some(hasRefusedPart)
  );
}

/** A provider refuses a whole request for one schema that it dislikes. Such a tool still works through mcp_call. */
function everyProviderTakes({ inputSchema: schema }: ServerTool): boolean {
  if (['anyOf', 'oneOf', 'allOf', 'not', 'enum', '$ref'].some((keyword) => keyword in schema)) return false;
  if (Object.keys(schema.properties ?? {}).some((name) => !/^[\w.-]{1,64}$/.test(name))) return false;
  try {
    z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema);
    return !hasRefusedPart(schema);
  } catch {
    return false;
  }
}

/** Lists whole servers, smallest first, for as long as they fit in `budget` tokens. */
export function specsToList(servers: Server[], budget: number): ToolSpec[] {
  const sized = servers.map(({ catalogue: { tools } }) => ({
    tools,
    tokens: tools.reduce((sum, tool) => sum + tokensOf(tool), 0),
  }));
  const listed: ServerTool[] = [];
  let spent = 0;
  for (const { tools, tokens } of sized.sort((a, b) => a.tokens - b.tokens)) {
    spent += tokens;
    if (spent > budget || listed.length + tools.length > mostListed) break;
    listed.push(...tools.filter(everyProviderTakes));
  }
  return [...new Map(listed.map((tool) => [tool.wireName, specOfServerTool(tool)])).values()];
}
