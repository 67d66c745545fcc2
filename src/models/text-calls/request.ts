// A request for a model with no function calling: tools, calls and results all become text.

import { prompt } from '../../platform/prompt-files.ts';
import type { Content, Message, ModelRequest, ReplyPart, ToolSpec } from '../../protocol/events/conversation.ts';
import { jsonArguments } from '../wires/adapter.ts';

function partAsText(part: ReplyPart, tools: ToolSpec[]): string {
  if (part.type === 'reasoning') return '';
  if (part.type !== 'call') return part.text;
  const input = part.freeform ? jsonArguments(part, tools) : part.input;
  return prompt('text-calls', 'call', { name: part.name, input });
}

function messageAsText(message: Message, tools: ToolSpec[]): Message {
  if (message.role === 'user') return message;
  if (message.role === 'assistant') {
    const texts = message.parts.map((part) => partAsText(part, tools)).filter(Boolean);
    const { role, origin, earlierEpoch } = message;
    return { role, origin, earlierEpoch, parts: [{ type: 'answer', text: texts.join('\n\n') }] };
  }
  const text = message.content.flatMap((piece) => (piece.type === 'text' ? [piece.text] : [])).join('\n');
  const result: Content = { type: 'text', text: prompt('text-calls', 'result', { ...message, text }) };
  return { role: 'user', content: [result, ...message.content.filter(({ type }) => type === 'image')] };
}

type Property = { type?: unknown; description?: string };

const blanks: Record<string, string> = { string: '"..."', integer: '1', number: '1', boolean: 'true' };

const isPlain = ({ type, description: _, ...more }: Property): boolean =>
  Object.hasOwn(blanks, String(type)) &&
  Object.keys(more).every((keyword) => /^(exclusiveM|m)(in|ax)imum$/.test(keyword));

/** Weak models misread schemas, so a tool is shown as an example call unless its arguments are nested. */
function toolAsText({ name, description, parameters }: ToolSpec) {
  const { properties = {}, required = [] } = parameters as {
    properties?: Record<string, Property>;
    required?: string[];
  };
  const all = Object.entries(properties).map(([argument, shape]) => ({
    argument,
    shape,
    optional: !required.includes(argument),
  }));
  const form = all
    .filter(({ optional }) => !optional)
    .map(({ argument, shape }) => `"${argument}": ${blanks[String(shape.type)]}`);
  if (all.length === 0 || all.some(({ optional, shape }) => !optional && !isPlain(shape)) || '$defs' in parameters) {
    return prompt('text-calls', 'tool-with-schema', { name, description, schema: JSON.stringify(parameters) });
  }
  const notes = all
    .filter(({ argument }) => argument !== 'intent')
    .map(({ argument, optional, shape: { description: meaning = '', ...shape } }) => ({
      argument,
      meaning,
      optional: optional && (isPlain(shape) ? shape.type : JSON.stringify(shape)),
    }));
  return prompt('text-calls', 'tool', { name, description, form: `{${form.join(', ')}}`, notes });
}

export function requestAsText(request: ModelRequest): ModelRequest {
  // The chat templates of such models often refuse two user messages in a row.
  const messages: Message[] = [];
  for (const message of request.messages.map((each) => messageAsText(each, request.tools))) {
    const last = messages.at(-1);
    if (last?.role === 'user' && message.role === 'user') {
      messages[messages.length - 1] = { role: 'user', content: [...last.content, ...message.content] };
    } else messages.push(message);
  }
  const tools = request.tools.map(toolAsText);
  const system = tools.length > 0 ? `${request.system}\n\n${prompt('text-calls', '', { tools })}` : request.system;
  return { ...request, system, tools: [], encoding: 'native', messages };
}
