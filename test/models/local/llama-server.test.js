// llama-server's own way of speaking Responses, as build 9222 does.
import { text as readAll } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Conversation } from '../conversation.js';
import { listen } from './servers.js';

const said = (text) => ({
  type: 'message',
  id: 'msg_1',
  role: 'assistant',
  content: text ? [{ type: 'output_text', text }] : [],
});
const called = (id, args) => ({ type: 'function_call', call_id: id, name: 'read', arguments: args });

/** No event has an `output_index`, a call has no `id`, and every item is closed only at the end. */
const eventsOf = (first, second) => [
  { type: 'response.output_item.added', item: said() },
  { type: 'response.output_text.delta', item_id: 'msg_1', delta: 'Looking.' },
  { type: 'response.output_item.added', item: called('fc_1', '') },
  { type: 'response.function_call_arguments.delta', item_id: 'fc_1', delta: first },
  { type: 'response.output_item.added', item: called('fc_2', '') },
  { type: 'response.function_call_arguments.delta', item_id: 'fc_2', delta: second },
  ...[said('Looking.'), called('fc_1', first), called('fc_2', second)].map((item) => ({
    type: 'response.output_item.done',
    item,
  })),
  { type: 'response.completed', response: {} },
];

async function talk(...args) {
  const inputs = [];
  const server = await listen(async (request, response) => {
    inputs.push(JSON.parse(await readAll(request)).input);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      eventsOf(...args)
        .map((event) => `data: ${JSON.stringify(event)}\n\n`)
        .join(''),
    );
  });
  onTestFinished(server.close);
  const conversation = new Conversation({ model: () => ({ name: 'openai/small', baseUrl: `${server.url}/v1` }) });
  const reply = await conversation.step();
  await conversation.step();
  return { reply, replayed: inputs[1].filter(({ role, type }) => role === 'assistant' || type === 'function_call') };
}

test('items that are not numbered stay apart', async () => {
  const { reply } = await talk('{"path":"a"}', '{"path":"b"}');
  expect(reply.parts).toEqual([
    { type: 'commentary', text: 'Looking.', source: 'text' },
    ...['a', 'b'].map((path) => ({
      type: 'call',
      callId: expect.any(String),
      name: 'read',
      input: `{"path":"${path}"}`,
    })),
  ]);
});

test('a reply whose call was cut off goes back with typed items and whole JSON', async () => {
  const { replayed } = await talk('{"path":"a"}', '{"pa');
  expect(replayed).toMatchObject([{ type: 'message' }, { arguments: '{"path":"a"}' }, { arguments: '{}' }]);
});
