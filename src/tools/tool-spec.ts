import { z } from 'zod';
import { prompt } from '../platform/prompt-files.ts';
import type { ToolSpec } from '../protocol/events/conversation.ts';
import type { Tool } from './tool.ts';

const specs = new WeakMap<Tool, ToolSpec>();

/** A tool as the model is told of it, with `intent` as its first, required argument. */
export function specOf(tool: Tool): ToolSpec {
  const spec = tool.spec ?? specs.get(tool) ?? describe(tool);
  specs.set(tool, spec);
  return spec;
}

function describe({ name, schema, grammar }: Tool): ToolSpec {
  const { properties = {}, required = [] } = z.toJSONSchema(schema, {
    io: 'input',
    // These bounds say nothing to a model, and cost tokens in every request.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.minLength;
    },
  });
  const described = Object.entries(properties).map(([argument, shape]) => {
    const description = prompt(`tools/${name}`, `arg.${argument}`);
    return [argument, { ...(shape as object), ...(description && { description }) }];
  });
  const intent = { type: 'string', description: prompt('calls', 'intent') };
  return {
    name,
    description: prompt(`tools/${name}`),
    parameters: {
      type: 'object',
      properties: { intent, ...Object.fromEntries(described) },
      required: ['intent', ...required],
    },
    ...(grammar && { grammar }),
  };
}
