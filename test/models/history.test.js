import fc from 'fast-check';
import { expect, test } from 'vitest';
import { promptTokens } from '../../src/protocol/events/models.ts';
import { longTest } from '../support/length.js';
import { withoutMarkers } from '../support/scripted-server-rules.js';
import { Conversation, hosts, image, read, serve, text, wires } from './conversation.js';

const working = () => ({ reasoning: 'Private thoughts.', commentary: 'Reading.', calls: [read('a'), read('b')] });

function expectExtension(before, after) {
  const [first, second] = [before, after].map(({ body: { messages, input, ...rest } }) => ({
    rest: JSON.stringify(rest),
    history: withoutMarkers(messages ?? input).slice(0, -1),
  }));
  expect(second.rest).toBe(first.rest);
  expect(second.history.slice(0, first.history.length)).toBe(first.history);
}

test.each(hosts)('a conversation begun on %s goes on with every other host, and comes back', async (from) => {
  const server = await serve(working);
  for (const to of hosts.filter((host) => host !== from)) {
    const talk = new Conversation(server, from);
    await talk.step();
    talk.switchTo(to);
    await talk.step();
    const sent = server.steps.at(-1);
    expect(sent.messages[1]).toMatchObject({ text: 'Reading.', calls: working().calls });
    expect(JSON.stringify(sent.body)).not.toMatch(/Private thoughts|"signature"|"encrypted_content"/);
    talk.switchTo(from);
    await talk.step();
  }
  expect(server.refusals).toEqual([]);
});

test.each([
  ['messages', /"signature":"/, false],
  ['responses', /"encrypted_content":"/, false],
  ['openrouter', /"reasoning_details":.*"text":"Private thoughts.","signature"/, false],
  ['deepseek', /"reasoning_content":"Private thoughts."/, true],
  ['vllm', /"reasoning":"Private thoughts."/, true],
  ['gemini', /"thought_signature":"[0-9a-f]+"/, true],
])('%s gets its own reasoning back within the epoch', async (host, reasoning, outlivesEpoch) => {
  const server = await serve(working);
  const talk = new Conversation(server, host);
  await talk.step();
  await talk.step();
  talk.newEpoch();
  await talk.step();
  const found = server.steps.map(({ body }) => reasoning.test(JSON.stringify(body)));
  expect(found).toEqual([false, true, outlivesEpoch]);
});

test.each(wires)('%s accepts a history in which a weak model made up a name for a tool', async (wire) => {
  const server = await serve([{ calls: [{ name: 'functions.read file' }, { name: '' }] }, { text: 'Done.' }]);
  const talk = new Conversation(server, 'llamacpp');
  await talk.step();
  talk.switchTo(wire);
  await talk.step();
  expect(server.steps[1].messages[1].calls.map((call) => call.name)).toEqual(['functions_read_file', '_']);
});

test.each(wires)("%s does not send one server's reasoning to another", async (wire) => {
  const [first, second] = [await serve(working), await serve(working)];
  const talk = new Conversation(first, wire);
  await talk.step();
  await Object.assign(new Conversation(second, wire), { messages: talk.messages }).step();
  expect(JSON.stringify(second.steps[0].body)).not.toMatch(/Private thoughts|"signature"|"encrypted_content"/);
});

test('thinking whose prefix has changed is reported as a fault of history, which a new epoch mends', async () => {
  const talk = new Conversation(await serve(working), 'messages');
  await talk.step();
  talk.system += ' Changed.';
  expect((await talk.failure()).code).toBe('model.history');
  talk.newEpoch();
  expect((await talk.step()).stop).toBe('end');
});

test('Messages marks the system prompt, the end of the last request and the end of this one', async () => {
  const server = await serve(working);
  const talk = new Conversation(server, 'messages');
  await talk.step();
  const second = await talk.step();
  expect((await talk.step()).usage.cacheRead).toBe(promptTokens(second.usage));
  const { system, messages } = server.steps[2].body;
  const marked = [system, ...messages.map(({ content }) => content)].map((blocks) => 'cache_control' in blocks.at(-1));
  expect(marked).toEqual([true, false, false, true, false, true]);
});

test.each(wires)("%s shows a tool's image to a model that can see, and a note to one that cannot", async (wire) => {
  const server = await serve(working);
  const talk = new Conversation(server, wire);
  await talk.step({ result: [image] });
  await talk.step();
  talk.target.info.vision = false;
  talk.newEpoch();
  await talk.step();
  const images = server.steps.map(({ messages }) => messages.flatMap((message) => message.images ?? []));
  expect(images).toEqual([[], Array(2).fill('data:image/png;base64,aW1hZ2U='), []]);
  expect(server.steps[2].messages[2].text).toContain('cannot see images');
});

const replies = fc.record(
  {
    reasoning: fc.constant('Thinking.'),
    commentary: fc.constant('Looking.'),
    text: fc.constantFrom('Words.', '', ' \n'),
    stop: fc.constantFrom('length', 'refusal'),
    calls: fc.array(
      fc.constantFrom(
        read('a'),
        { name: 'read', raw: '{"path": "a' },
        { name: 'read', raw: '[1]' },
        { name: 'read', raw: '' },
        { name: 'apply_patch', args: { patch: '*** Begin Patch' } },
        { name: 'invented', args: {} },
      ),
      { maxLength: 3 },
    ),
  },
  { requiredKeys: [] },
);
const contents = fc.array(fc.constantFrom(text('Words.'), text(''), text(' '), text('🙂'.slice(0, 1)), image), {
  maxLength: 2,
});
const steps = fc.record({
  reply: replies,
  result: contents,
  said: fc.array(contents, { maxLength: 2 }),
  interrupted: fc.option(fc.constantFrom('Half a', ' '), { freq: 2 }),
  next: fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, fc.constantFrom(...wires, ...hosts)),
});

longTest('any history is accepted by every host, and within an epoch each request extends the last', async () => {
  const server = await serve();
  const conversations = fc.array(steps, { minLength: 3, maxLength: 7 });
  const holds = fc.asyncProperty(fc.constantFrom(...wires, ...hosts), conversations, async (host, script) => {
    const talk = new Conversation(server, host);
    let before;
    for (const { reply, result, said, interrupted, next } of script) {
      server.add(reply);
      await talk.step({ result });
      if (before) expectExtension(before, server.requests.at(-1));
      before = next ? undefined : server.requests.at(-1);
      for (const content of said) talk.say(...content);
      if (interrupted) {
        const parts = [{ type: 'answer', text: interrupted }];
        talk.messages.push({ role: 'assistant', origin: talk.target.origin, parts, earlierEpoch: false });
      }
      if (talk.messages.at(-1).role === 'assistant') talk.say(text('Go on.'));
      if (next) talk.switchTo(next);
    }
    expect(server.refusals).toEqual([]);
  });
  await fc.assert(holds, { numRuns: 120, endOnFailure: true });
});
