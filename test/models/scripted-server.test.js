// Other tests rely on the scripted server to refuse a bad request. Here a good one is spoiled in each way.
import { expect, test } from 'vitest';
import { Conversation, read, serve } from './conversation.js';

const marked = { type: 'text', text: 'More.', cache_control: { type: 'ephemeral' } };
const routes = { messages: '/v1/messages', responses: '/responses' };

test.each([
  ['messages', 'without `tool_result`', (body) => body.messages.pop()],
  [
    'messages',
    'unexpected `tool_use_id`',
    (body) => body.messages[2].content.push({ ...body.messages[2].content[0], tool_use_id: 'x' }),
  ],
  ['messages', 'non-whitespace', (body) => body.messages.push({ role: 'user', content: ' ' })],
  ['messages', 'Invalid `signature`', (body) => Object.assign(body.messages[1].content[0], { thinking: 'Altered.' })],
  ['messages', 'different conversation', (body) => body.tools.pop()],
  ['messages', 'temperature', (body) => Object.assign(body, { temperature: 0 })],
  ['messages', 'maximum of 4', (body) => body.messages.push({ role: 'user', content: [marked, marked] })],
  ['messages', 'prefill', (body) => body.messages.push({ role: 'assistant', content: 'Well' })],
  ['responses', 'No tool output', (body) => body.input.pop()],
  ['responses', 'following item', (body) => body.input.splice(2)],
  ['responses', "required 'reasoning' item", (body) => body.input.splice(1, 1)],
  ['responses', 'not persisted', (body) => delete body.input[1].encrypted_content],
  ['responses', 'lost its phase', (body) => delete body.input[2].phase],
  ['chat', 'followed by tool messages', (body) => body.messages.pop()],
  ['chat', 'preceding message', (body) => body.messages.splice(2, 1)],
  ['kimi', 'reasoning_content is missing', (body) => delete body.messages[2].reasoning_content],
  ['gemini', 'thought_signature', (body) => delete body.messages[2].tool_calls[0].extra_content],
  ['mistral', 'Extra inputs', (body) => Object.assign(body, { stream_options: {} })],
])('as %s it answers "%s"', async (host, wording, spoil) => {
  const server = await serve(() => ({ reasoning: 'Thinking.', commentary: 'Reading.', calls: [read('a')] }));
  const talk = new Conversation(server, host);
  await talk.step();
  await talk.step();
  const { body, headers } = server.steps[1];
  const { 'content-length': _, ...kept } = headers;
  spoil(body);
  const url = talk.target.baseUrl + (routes[host] ?? '/chat/completions');
  const response = await fetch(url, { method: 'POST', headers: kept, body: JSON.stringify(body) });
  expect(await response.text()).toContain(wording);
  expect(server.refusals).toMatchObject([{ status: response.status }]);
});
