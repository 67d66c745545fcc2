// A request in the form that node-llama-cpp takes.
import type { ChatHistoryItem, ChatModelFunctionCall, ChatModelResponse, GbnfJsonSchema } from 'node-llama-cpp';
import { callsOf, type ToolSpec } from '../../protocol/events/conversation.ts';
import {
  type AssistantMessage,
  type Attempt,
  jsonArguments,
  outputLimit,
  ownNative,
  sendable,
  textIn,
  wireName,
} from '../wires/adapter.ts';
import type { Generated, Prompt } from './runner-api.ts';

type Response = ChatModelResponse['response'];

export const isCall = (item: Response[number]): item is ChatModelFunctionCall =>
  typeof item === 'object' && item.type === 'functionCall';

interface Schema {
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

/** The grammar makes a model write every property, so one that is optional may be null. */
function grammarSchema({ properties, required = [], items, anyOf, oneOf = anyOf, ...rest }: Schema): Schema {
  const field = ([name, { description, ...shape }]: [string, Schema]) => [
    name,
    { description, ...grammarSchema(required.includes(name) ? shape : { oneOf: [{ type: 'null' } as Schema, shape] }) },
  ];
  return {
    ...rest,
    ...(properties && { properties: Object.fromEntries(Object.entries(properties).map(field)) }),
    ...(items && { items: grammarSchema(items) }),
    ...(oneOf && { oneOf: oneOf.map(grammarSchema) }),
  };
}

const functionOf = ({ name, description, parameters }: ToolSpec) =>
  [name, { description, params: grammarSchema(parameters) as GbnfJsonSchema }] as const;

/** The model's own items if it wrote them, with each call's result beside the call, as the library wants it. */
function responseOf(message: AssistantMessage, attempt: Attempt, results: Map<string, string>): Response {
  const own = ownNative<Generated['response']>(message, attempt.target);
  const prose =
    own?.filter((item) => !isCall(item)) ??
    message.parts.flatMap((part) => (part.type === 'answer' || part.type === 'commentary' ? part.text : []));
  const ownCalls = own?.filter(isCall) ?? [];
  const calls = callsOf(message.parts).map(
    (call, position): ChatModelFunctionCall => ({
      type: 'functionCall',
      name: wireName(call),
      params: JSON.parse(jsonArguments(call, attempt.request.tools)),
      ...ownCalls[position],
      result: results.get(call.callId),
      startsNewChunk: position === 0,
    }),
  );
  return [...prose, ...calls];
}

export function localPrompt(attempt: Attempt): Prompt {
  const { system, messages, tools } = attempt.request;
  const said = ({ content }: Exclude<(typeof messages)[number], AssistantMessage>) =>
    textIn(sendable(content, attempt.target));
  const results = new Map(
    messages.flatMap((each) => (each.role === 'tool' ? [[each.callId, said(each)] as const] : [])),
  );
  const history: ChatHistoryItem[] = system.trim() ? [{ type: 'system', text: system }] : [];
  const respond = (response: Response) => {
    const last = history.at(-1);
    if (last?.type === 'model') last.response.push(...response);
    else history.push({ type: 'model', response });
  };
  for (const message of messages) {
    const last = history.at(-1);
    if (message.role === 'assistant') respond(responseOf(message, attempt, results));
    else if (message.role === 'user' && last?.type === 'user') last.text += `\n\n${said(message)}`;
    else if (message.role === 'user') history.push({ type: 'user', text: said(message) });
  }
  respond([]);
  return { history, functions: Object.fromEntries(tools.map(functionOf)), maxTokens: outputLimit(attempt) };
}
