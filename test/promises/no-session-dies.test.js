import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandLine } from '../support/command.js';
import { call, startSession, until, wires } from '../support/engine.js';
import { sample } from '../support/length.js';
import { writeFiles } from '../support/scratch.js';

const files = { 'a.txt': 'one\n' };
const read = call('read', { path: 'a.txt' }, { reasoning: 'Look first.' });
const busy = { fault: { status: 429, headers: { 'retry-after-ms': '1' } } };
const notices = (session) => session.of('notice').map((notice) => notice.text);

describe.each(sample(['messages'], wires))('on %s, the next message works after', (wire) => {
  test('a crash during a command, which is not run again', async () => {
    const command = 'echo x >> runs; echo halfway; touch printed; sleep 60';
    const script = [call('shell', { command, wait_seconds: 60 }, { reasoning: 'Run it.' }), { text: 'Back.' }];
    const { start, run, root, server } = await commandLine(script, { wire });
    const first = start('Go');
    await until(() => fs.existsSync(path.join(root, 'printed')));
    first.child.kill('SIGKILL');
    await first.done;
    expect(await run('--resume', 'last', 'Still there?')).toMatchObject({ code: 0, stdout: 'Back.\n' });
    expect(server.refusals).toEqual([]);
    expect(server.steps[1].messages.find((message) => message.role === 'tool').text).toContain('outcome is unknown');
    expect(fs.readFileSync(path.join(root, 'runs'), 'utf8')).toBe('x\n');
  });

  test('an interrupt in the middle of a reply, whose words are kept', async () => {
    const session = await startSession([{ text: 'Half a thought', hold: new Promise(() => {}) }, { text: 'Back.' }], {
      wire,
    });
    await session.send('Go');
    await until(() => session.pushes.map(({ update }) => update?.text).join('') === 'Half a thought');
    await session.call('session.interrupt');
    expect(await session.turn('Again')).toMatchObject({ outcome: 'completed' });
    expect(session.lastSent('assistant')).toEqual(['Half a thought']);
  });

  test('a refusal', async () => {
    const session = await startSession([{ ...read, stop: 'refusal' }, { text: 'Back.' }], { wire, files });
    expect(await session.turn('Go')).toMatchObject({ outcome: 'failed', problem: { code: 'model.refusal' } });
    expect(await session.turn('Again')).toMatchObject({ outcome: 'completed' });
    expect(session.of('tool.started')).toEqual([]);
  });

  test.each([
    ['model.quota', { status: 429, type: 'insufficient_quota' }],
    ['model.busy', busy.fault],
    ['model.overflow', { error: 'overflow' }],
    ['model.history', { status: 400, message: 'No tool output found for function call call_1.' }],
  ])('%s, when it lasts for a whole turn', async (code, fault) => {
    let lasting = true;
    const script = () => (lasting ? { fault } : { text: 'Back.' });
    const session = await startSession(script, { wire, files, server: { summary: { fault } } });
    session.server.add(read);
    expect(await session.turn('Go')).toMatchObject({ outcome: 'failed', problem: { code } });
    lasting = false;
    expect(await session.turn('Again')).toMatchObject({ outcome: 'completed' });
  });

  test('an empty reply', async () => {
    const session = await startSession([{}, { text: 'Back.' }], { wire });
    await session.turn('Go');
    expect(notices(session)).toEqual(['The model ended its turn without an answer.']);
    expect(await session.turn('Again')).toMatchObject({ outcome: 'completed' });
  });

  test('a call that was cut off, which never runs', async () => {
    const cut = { calls: [{ name: 'shell', raw: '{"command": "touch ran' }], stop: 'length' };
    const session = await startSession([cut, { text: 'Back.' }], { wire });
    expect(await session.turn('Go')).toMatchObject({ outcome: 'completed' });
    expect(session.of('tool.started')).toEqual([]);
  });

  test('a stream cut inside a call, of which nothing enters the history', async () => {
    const session = await startSession([{ ...read, fault: { cut: 'middle' } }, read, { text: 'Done.' }], {
      wire,
      files,
    });
    expect(await session.turn('Go')).toMatchObject({ outcome: 'completed' });
    expect(session.server.steps[1].body).toEqual(session.server.steps[0].body);
    expect(session.pushes.some(({ update }) => update?.live?.retry)).toBe(true);
  });
});

test.each([
  ['messages', 'The block is bound to a different conversation', 'signature'],
  ['responses', 'The encrypted content for item rs_1 could not be verified.', 'encrypted_content'],
  ['chat', "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'", undefined],
])('on %s, a history that the provider refuses is repaired, with a notice', async (wire, message, signed) => {
  const session = await startSession([read, { fault: { status: 400, message } }, { text: 'Done.' }], { wire, files });
  expect(await session.turn('Go')).toMatchObject({ outcome: 'completed' });
  expect(notices(session)).toEqual([expect.stringContaining('refused the history')]);
  expect(session.of('epoch.started').map(({ reason }) => reason)).toEqual(['start', 'repair']);
  const [, refused, repaired] = session.server.steps.map(({ body }) => JSON.stringify(body.messages ?? body.input));
  if (signed) expect([refused.includes(signed), repaired.includes(signed)]).toEqual([true, false]);
});

test('a model with no function calling goes on in text', async () => {
  const refusal = { fault: { status: 400, message: 'scripted-model does not support tools' } };
  const session = await startSession([refusal, { text: 'A' }, { text: 'B' }]);
  await session.turn('One');
  await session.turn('Two');
  expect(session.server.steps.map((step) => step.tools.length > 0)).toEqual([true, false, false]);
});

test('a fallback model takes over after lasting rate limits, and says so', async () => {
  const script = (request) => (request.body.model === 'scripted-spare' ? { text: 'Done.' } : busy);
  const session = await startSession(script, { settings: { fallbackModel: 'compatible/scripted-spare' } });
  expect(await session.turn('Go')).toMatchObject({ outcome: 'completed' });
  expect(notices(session)).toEqual([expect.stringContaining('compatible/scripted-spare takes over')]);
});

test('a model that is chosen during retries takes over at once, from the fallback too', async () => {
  const waiting = { fault: { status: 429, headers: { 'retry-after': '100' } } };
  const replies = { 'scripted-model': waiting, 'scripted-busy': busy, 'scripted-spare': waiting };
  const script = ({ body }) => replies[body.model] ?? { text: 'Done.' };
  const session = await startSession(script, { settings: { fallbackModel: 'compatible/scripted-spare' } });
  const choose = async (id, after) => {
    await until(async () => {
      const { live } = await session.call('session.subscribe');
      return session.server.steps.at(-1)?.body.model === after && live.retry?.at > Date.now() + 10_000;
    });
    await session.configure({ model: { ...session.config.model, name: `compatible/${id}` } });
  };
  await session.send('Go');
  await choose('scripted-busy', 'scripted-model');
  await choose('scripted-free', 'scripted-spare');
  expect(await session.idle()).toMatchObject({ outcome: 'completed' });
  expect(session.of('model.replied')).toMatchObject([{ origin: { model: 'scripted-free' } }]);
});

test('a failed turn gives queued text back, and can be tried again', async () => {
  const hold = Promise.withResolvers();
  const session = await startSession([() => hold.promise, { text: 'Done.' }]);
  await session.send('Go');
  await session.send('Queued');
  hold.resolve({ fault: { status: 403, message: 'Not in this region' } });
  expect((await session.idle()).outcome).toBe('failed');
  expect(session.of('input.removed')).toMatchObject([{ returned: true }]);
  await session.call('session.continue');
  expect((await session.idle()).outcome).toBe('completed');
});

test('of two commands on one session the second is refused, and takes over once the first is killed', async () => {
  const held = { text: 'Busy', hold: new Promise(() => {}) };
  const { start, run, server } = await commandLine([held, { text: 'Mine now.' }]);
  const first = start('First');
  await until(() => server.steps.length === 1);
  const refused = { code: 1, stderr: expect.stringContaining('running in another Sightline process') };
  expect(await run('--resume', 'last', 'Refused')).toMatchObject(refused);
  first.child.kill('SIGKILL');
  await first.done;
  expect(await run('--resume', 'last', 'Second')).toMatchObject({ code: 0, stdout: 'Mine now.\n' });
  expect(JSON.stringify(server.steps[1].body)).not.toContain('Refused');
});

test('a write in place that a crash cut short is named, with where its old content is', async () => {
  const { run, start, root, env, server } = await commandLine([{ hold: new Promise(() => {}) }, { text: 'Back.' }]);
  const first = start('Go');
  await until(() => server.steps.length === 1);
  first.child.kill('SIGKILL');
  await first.done;
  // No kill can be aimed that well, so what it would leave is laid out by hand. A live process has its id by now.
  const id = randomUUID();
  const note = { [`${process.pid}.${id}.writing`]: path.join(root, 'a.txt'), [`${id}-a.txt`]: 'one\n' };
  const saved = path.join(writeFiles(path.join(env.SIGHTLINE_HOME, 'recovery'), note), `${id}-a.txt`);
  const { stderr } = await run('--resume', 'last', 'Again');
  expect(stderr).toContain(`a.txt was being written in place, and may be incomplete. Its old content is in ${saved}`);
  expect(fs.readFileSync(saved, 'utf8')).toBe('one\n');
});
