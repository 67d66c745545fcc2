import fc from 'fast-check';
import { expect, test } from 'vitest';
import { completeWithTextCalls } from '../../src/models/text-calls/text-calls.ts';
import { noUsage } from '../../src/protocol/events/models.ts';

const origin = { provider: 'ollama', model: 'gemma3:27b', wire: 'chat', host: 'localhost' };
const tools = [
  { name: 'read', description: 'Reads a file.', parameters: { type: 'object' } },
  { name: 'apply_patch', description: 'Patches.', parameters: {}, grammar: { argument: 'patch', lark: '' } },
];
const user = (text) => ({ role: 'user', content: [{ type: 'text', text }] });
const request = { purpose: 'step', system: 'Be good.', tools, encoding: 'text', messages: [user('Go')], cacheKey: 'k' };
const tag = (input, name = 'read') => `<call tool="${name}">${input}</call>`;
const said = (text) => ({ type: 'commentary', text, source: 'text' });
const call = (input, extra) => ({ type: 'call', name: 'read', input, ...extra });

/** The reply's parts without their random ids, and its deltas joined by index. */
async function receive(chunks, stop = 'end') {
  const streamed = [];
  const onDelta = ({ index, text, ...kind }) => {
    streamed[index] = { ...kind, text: (streamed[index]?.text ?? '') + text };
  };
  const reply = await completeWithTextCalls(request, onDelta, async (_, emit) => {
    for (const text of chunks) emit({ index: 0, type: 'text', text });
    return { origin, stop, usage: noUsage, parts: [{ type: 'answer', text: chunks.join('') }] };
  });
  return { parts: reply.parts.map(({ callId: _, ...part }) => part), streamed, reply };
}

async function sentFor(messages) {
  let sent;
  await completeWithTextCalls({ ...request, messages }, null, async (outgoing) => {
    sent = outgoing;
    return { origin, stop: 'end', usage: noUsage, parts: [] };
  });
  return sent;
}

test('text and calls become parts, and no tag is streamed as text', async () => {
  const { parts, streamed, reply } = await receive([...`If a < b, look.\n${tag('{"a":1}')}\nAnd:\n${tag('{}')}`]);
  expect(parts).toEqual([said('If a < b, look.'), call('{"a":1}'), said('And:'), call('{}')]);
  expect(streamed.map(({ text }) => text.trim())).toEqual(['If a < b, look.', '{"a":1}', 'And:', '{}']);
  expect(reply.parts[1].callId).toMatch(/^[A-Za-z0-9]{9}$/);
  expect(reply.parts[1].callId).not.toBe(reply.parts[3].callId);
});

test.each([
  `\`\`\`xml\n${tag('{}')}\n\`\`\``,
  `~~~\n${tag('{}')}\n~~~`,
  `1. \`\`\`\n   ${tag('{}')}\n   \`\`\``,
  `\`\`\`\`\n\`\`\`\n${tag('{}')}\n\`\`\`\n\`\`\`\``,
  `Write \`${tag('{}')}\` to read.`,
  `Write \`\`a \` ${tag('{}')}\`\`.`,
  `<think>\nMaybe ${tag('{}')}\n</think>No.`,
  'A <callback> and a <result> and <cal',
])('%j is an answer', async (text) => {
  expect((await receive([text])).parts).toEqual([{ type: 'answer', text }]);
});

test.each(['```js\r\nx\r\n```\r\n', 'See `x`. ', '<think>Hm.</think>', 'A stray ` mark.\n', '```x``` then\n'])(
  'a call after %j runs',
  async (text) => {
    expect((await receive([text + tag('{}')])).parts.at(-1)).toEqual(call('{}'));
  },
);

test('what the model makes up after its call is dropped, with the calls that rest on it', async () => {
  const invented = await receive([`${tag('{}')}\n<result tool="read">42</result>\nSo:${tag('{"b":2}')}`]);
  expect(invented.parts).toEqual([call('{}')]);
  expect(invented.streamed).toHaveLength(1);
  expect((await receive([`${tag('{}')}\nThe file says 42.`])).parts).toEqual([call('{}')]);
});

test('an unclosed call is truncated, and one with a stray quote is only malformed', async () => {
  expect((await receive(['<call tool="read">{}'])).parts).toEqual([call('{}', { truncated: true })]);
  expect((await receive([tag('{"a":"}')], 'length')).parts[0].truncated).toBe(true);
  expect((await receive([tag('{"a":"5" disk"}')])).parts).toEqual([call('{"a":"5" disk"}')]);
});

const pieces = [
  '<call tool="read">',
  '</call>',
  '<result>',
  '<',
  '</',
  '```',
  '`',
  '\n',
  '"',
  '\\',
  '{',
  '}',
  'a ',
  '😀',
];
const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((all) => all.join(''));

test('any chunking gives the same reply and the same stream', async () => {
  await fc.assert(
    fc.asyncProperty(soup, fc.infiniteStream(fc.integer({ min: 1, max: 9 })), async (text, sizes) => {
      const chunks = [];
      for (let at = 0; at < text.length; at += chunks.at(-1).length)
        chunks.push(text.slice(at, at + sizes.next().value));
      const [whole, split] = [await receive([text]), await receive(chunks)];
      expect([split.parts, split.streamed]).toEqual([whole.parts, whole.streamed]);
    }),
    { numRuns: 500 },
  );
});

test('any value survives inside a call', async () => {
  await fc.assert(
    fc.asyncProperty(soup, async (content) => {
      const input = JSON.stringify({ content });
      expect((await receive([tag(input) + tag('{}')])).parts).toEqual([call(input), call('{}')]);
    }),
  );
});

test('a retry starts the stream afresh, and reasoning is never read for calls', async () => {
  const deltas = [];
  const parts = [{ type: 'reasoning', text: tag('{}') }];
  const reply = await completeWithTextCalls(
    request,
    (delta) => deltas.push(delta),
    async (_, emit, restart) => {
      emit({ index: 0, type: 'text', text: '<call tool="read">{"a' });
      restart();
      emit({ index: 0, ...parts[0] });
      emit({ index: 1, type: 'text', text: 'Hello' });
      return { origin, stop: 'end', usage: noUsage, parts };
    },
  );
  expect(deltas.slice(1)).toEqual([
    { index: 0, ...parts[0] },
    { index: 1, type: 'text', text: 'Hello' },
  ]);
  expect(reply.parts).toEqual(parts);
});

test("another model's history becomes alternating text, and each request extends the last", async () => {
  const patch = { type: 'call', callId: 'b', name: 'apply_patch', input: '*** Begin Patch\n', freeform: true };
  const parts = [{ type: 'reasoning', text: 'hm' }, said('Both.'), call('{"path":"{{a}}"}', { callId: 'a' }), patch];
  const history = [
    user('Go'),
    { role: 'assistant', origin, parts, native: [{ id: 'fc_1' }], earlierEpoch: true },
    { ...user('<b>&'), role: 'tool', callId: 'a', name: 'read', isError: false },
    { ...user('No.'), role: 'tool', callId: 'b', name: 'apply_patch', isError: true },
  ];
  const [first, second] = [await sentFor(history.slice(0, 1)), await sentFor(history)];
  expect(first.tools).toEqual([]);
  expect(first.system).toMatch(/^Be good\.\n\n.*## read\n+Reads a file\.\nArguments: \{"type":"object"\}/s);
  expect([second.system, second.messages[0]]).toEqual([first.system, first.messages[0]]);
  expect(second.messages[1].native).toBeUndefined();
  expect(second.messages[1].parts[0].text).toBe(
    `Both.\n\n${tag('{"path":"{{a}}"}')}\n\n${tag('{"patch":"*** Begin Patch\\n"}', 'apply_patch')}`,
  );
  expect(second.messages.slice(2).map(({ content }) => content.map(({ text }) => text))).toEqual([
    ['<result tool="read">\n<b>&\n</result>', '<result tool="apply_patch" failed="true">\nNo.\n</result>'],
  ]);
});
