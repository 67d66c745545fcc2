import fs from 'node:fs';
import path from 'node:path';
import pty from 'node-pty';
import { describe, expect, test } from 'vitest';
import { bin, commandLine, sightline } from '../support/command.js';
import { call, until, wires } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { cleanEnvironment, scratchFolder, writeFiles } from '../support/scratch.js';

const files = { 'a.txt': 'one\n' };
const write = call('write', { intent: 'Adding the notes', path: 'notes.txt', content: 'hello\n' });

test.each(wires)('narration goes to stderr and the answer to stdout, on %s', async (wire) => {
  const script = [
    call('read', { intent: 'Checking the file', path: 'a.txt' }),
    call('shell', { command: 'ls' }),
    { text: 'It says one.' },
  ];
  const { run, server } = await commandLine(script, { files, wire });
  const { code, stdout, stderr } = await run('What does it say?');
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'It says one.\n' });
  expect(stderr).toMatch(
    /^● Checking the file\n {4}read a\.txt → .+\n○ .+ \(described by Sightline\)\n {4}shell ls → /,
  );
  expect(server.requests.map((request) => request.headers['x-sightline-purpose'])).toEqual(['step', 'step', 'step']);
  expect(server.refusals).toEqual([]);
});

test('--json prints every event with its type, session and number', async () => {
  const { run } = await commandLine([write, { text: 'Done.' }]);
  const events = (await run('--json', 'Write notes')).events();
  expect(events.map((event) => event.seq)).toEqual(events.map((_, index) => index + 1));
  expect(new Set(events.map((event) => event.sessionId)).size).toBe(1);
  expect(events.find((event) => event.type === 'tool.called')).toMatchObject({
    tool: 'write',
    narration: { text: 'Adding the notes', source: 'intent' },
  });
  expect(events.at(-1)).toMatchObject({ type: 'turn.ended', outcome: 'completed' });
});

longTest('the prompt can come from standard input, and --resume goes on', async () => {
  const { run, server, root, env, model } = await commandLine([{ text: 'A' }, { text: 'B' }]);
  await sightline(['run', ...model.args, '--project', root, '-'], { env, input: 'From a pipe' });
  expect((await run('--resume', 'last', 'More')).stdout).toBe('B\n');
  expect(server.steps[1].messages.map((message) => message.text).join('|')).toMatch(/From a pipe\|A\|More$/);
});

test('with no terminal, a call that needs approval is rejected with that reason', async () => {
  const { run, server, root } = await commandLine([write, { text: 'Could not.' }]);
  expect((await run('--mode', 'ask', 'Write notes')).code).toBe(0);
  expect(server.steps[1].messages.at(-1).text).toContain('no terminal to ask at');
  expect(fs.existsSync(path.join(root, 'notes.txt'))).toBe(false);
});

test('at a terminal, a call is rejected with a reason and the next allowed', async () => {
  const second = call('write', { path: 'NOTES.md', content: 'hello\n' });
  const { server, root, env, model } = await commandLine([write, second, { text: 'Done.' }]);
  const args = [bin, 'run', ...model.args, '--mode', 'ask', 'Write notes'];
  const terminal = pty.spawn(process.execPath, args, { cwd: root, env: { ...env, ELECTRON_RUN_AS_NODE: '1' } });
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  let screen = '';
  terminal.onData((data) => {
    screen += data;
  });
  for (const [file, answer] of [
    ['notes.txt', 'Call it NOTES.md'],
    ['NOTES.md', 'y'],
  ]) {
    await until(() => screen.split(`--- ${file}`)[1]?.includes('reason to reject'));
    terminal.write(`${answer}\r`);
  }
  expect((await exited).exitCode).toBe(0);
  expect(server.steps[1].messages.at(-1).text).toContain('Call it NOTES.md');
  expect(fs.readdirSync(root)).toEqual(['NOTES.md']);
});

longTest("a model's text never reaches the terminal as an escape", async () => {
  const hostile = 'a\x1b]0;title\x07b\x9b2J\rc';
  const script = () => [call('shell', { intent: hostile, command: `true '${hostile}'` }), { text: hostile }];
  const plain = await (await commandLine(script())).run('Go');
  const json = await (await commandLine(script())).run('--json', 'Go');
  expect(plain.stdout + plain.stderr + json.stdout).not.toMatch(/(?!\n)\p{Cc}/u);
  expect(json.events().findLast((event) => event.type === 'model.replied').parts[0].text).toBe(hostile);
});

test('Ctrl+C exits with 130', async () => {
  const { start, server } = await commandLine([{ text: 'Thinking it over', hold: new Promise(() => {}) }]);
  const command = start('Go');
  await until(() => server.steps.length === 1);
  command.child.kill('SIGINT');
  expect(await command.done).toMatchObject({ code: 130, stdout: '' });
});

describe('bad usage exits with 2 and says why', () => {
  test.each([
    [['run', '--model', 'openai/x'], 'Give a prompt'],
    [['run', '--mode', 'yolo', 'Hi'], '--mode yolo: expected plan, ask, auto or full'],
    [['run', '--context-window', '1k', 'Hi'], 'whole number of tokens'],
    [['run', '--model', 'sonnet', 'Hi'], 'expected PROVIDER/ID'],
    [['run', '--model', 'acme/x', 'Hi'], 'anthropic'],
    [['run', '--base-url', 'localhost:1', 'Hi'], 'http://'],
    [['run', '--frobnicate', 'Hi'], '--frobnicate'],
    [['run', '--project', 'nowhere', 'Hi'], 'nowhere does not exist'],
    [['run', '--resume', 'last', 'Hi'], 'has no session yet'],
    [['run', 'Hi'], 'No model is chosen'],
    [['nowhere'], 'nowhere does not exist'],
  ])('%j', async (args, message) => {
    const { code, stdout, stderr } = await sightline(args, { cwd: scratchFolder() });
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toContain(message);
  });
});

describe('a failure exits with 1, and the message is kept', () => {
  test('a wrong key', async () => {
    const { root, env, model, run, server } = await commandLine([{ text: 'Hello.' }], { wire: 'messages' });
    const failed = await sightline(['run', ...model.args, 'Keep me'], {
      cwd: root,
      env: { ...env, ANTHROPIC_API_KEY: 'wrong' },
    });
    expect(failed.code).toBe(1);
    expect(failed.stderr).toMatch(/key/);
    await run('--resume', failed.stderr.match(/--resume (\w+)/)[1], 'Go on');
    expect(
      server.steps
        .at(-1)
        .messages.map((message) => message.text)
        .join(),
    ).toContain('Keep me');
  });

  test('malformed settings', async () => {
    const env = cleanEnvironment();
    writeFiles(env.SIGHTLINE_HOME, { 'settings.json': '{ "permissions": { "deny": "shell(rm *)" } }' });
    const { code, stderr } = await sightline(['run', 'Hi'], { cwd: scratchFolder(), env });
    expect(code).toBe(1);
    expect(stderr).toMatch(/settings\.json: "permissions\.deny" must be a list/);
  });
});

test('--help and --version', async () => {
  expect(await sightline(['run', '--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--resume') });
  expect((await sightline(['--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});
