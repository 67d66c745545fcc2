// A request for a model with no function calling: tools, calls and results all become text.
import type { Content, Message, ModelRequest, ReplyPart, ToolSpec } from '../protocol/conversation.ts';
import { prompt } from '../workspace/prompt-files.ts';

function partAsText(part: ReplyPart, tools: ToolSpec[]): string {
  if (part.type === 'reasoning') return '';
  if (part.type !== 'call') return part.text;
  const argument = tools.find(({ name }) => name === part.name)?.grammar?.argument ?? 'input';
  const input = part.freeform ? JSON.stringify({ [argument]: part.input }) : part.input;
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

export function requestAsText(request: ModelRequest): ModelRequest {
  // The chat templates of such models often refuse two user messages in a row.
  const messages: Message[] = [];
  for (const message of request.messages.map((each) => messageAsText(each, request.tools))) {
    const last = messages.at(-1);
    if (last?.role === 'user' && message.role === 'user') {
      messages[messages.length - 1] = { role: 'user', content: [...last.content, ...message.content] };
    } else messages.push(message);
  }
  const tools = request.tools.map((tool) => ({ ...tool, schema: JSON.stringify(tool.parameters) }));
  const system = tools.length > 0 ? `${request.system}\n\n${prompt('text-calls', '', { tools })}` : request.system;
  return { ...request, system, tools: [], encoding: 'native', messages };
}
