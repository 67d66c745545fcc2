// The built-in provider, on real llama.cpp and a model that the test writes.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { complete } from '../../src/models/complete.ts';
import { resolveTarget } from '../../src/models/target.ts';
import { promptTokens } from '../../src/protocol/events/models.ts';
import { writeTinyModel } from '../models/local/tiny-model.js';
import { startCommand } from '../support/command.js';
import { until } from '../support/engine.js';
import { cleanEnvironment, scratchFolder, writeFiles } from '../support/scratch.js';

const local = { threads: 1 };
const tiny = (options) => writeTinyModel(path.join(scratchFolder(), 'tiny 1b.gguf'), options);
const user = (text) => ({ role: 'user', content: [{ type: 'text', text }] });
const assistant = (reply) => ({ role: 'assistant', ...reply, earlierEpoch: false });

function ask(file, messages, { settings = local, tools = [], maxOutput, ...options } = {}) {
  const request = {
    purpose: 'step',
    system: 'Be brief.',
    tools,
    encoding: 'native',
    cacheKey: 'k',
    messages,
    maxOutput,
  };
  const target = resolveTarget({ name: `local/${file}` }, { local: settings });
  return complete(target, request, { signal: new AbortController().signal, ...options });
}

/** The ids of the live model runners that a process has started. */
const runnersOf = (parent) =>
  execFileSync('ps', ['-Aww', '-o', 'ppid=,pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter((words) => Number(words[0]) === parent && words.at(-1).endsWith('model-runner.js'))
    .map(([, pid]) => Number(pid));

test('a model streams, reuses its prefix, stops, overflows and survives a crash', async () => {
  const file = tiny({ words: ['Round', ' and', ' round.'], endless: true, contextLength: 4096 });
  const deltas = [];
  const first = await ask(file, [user('Go.')], { maxOutput: 3, onDelta: ({ text }) => deltas.push(text) });
  expect(deltas).toEqual(['Round', ' and', ' round.']);
  expect(first).toMatchObject({ stop: 'length', parts: [{ type: 'answer', text: 'Round and round.' }] });
  expect(first.usage).toMatchObject({ cacheRead: 0, output: 3, cost: 0 });

  const second = await ask(file, [user('Go.'), assistant(first), user('Again.')], { maxOutput: 3 });
  expect(second.usage.cacheRead).toBeGreaterThanOrEqual(promptTokens(first.usage));

  const stop = new AbortController();
  const stopped = ask(file, [user('Go.')], { signal: stop.signal, onDelta: () => stop.abort(new Error('Stopped')) });
  await expect(stopped).rejects.toThrow('Stopped');
  await expect(ask(file, [user('x'.repeat(5000))])).rejects.toMatchObject({ code: 'model.overflow' });

  const [runner] = runnersOf(process.pid);
  const crash = new AbortController();
  crash.signal.onabort = () => process.kill(runner, 'SIGKILL');
  const crashed = ask(file, [user('Go.')], { onDelta: () => crash.abort() });
  await expect(crashed).rejects.toThrow(/tiny 1b.gguf stopped working \(its process ended with SIGKILL\)/);
  expect((await ask(file, [user('Go.')], { maxOutput: 1 })).parts).toEqual([{ type: 'answer', text: 'Round' }]);
}, 90_000);

test('a call is held to its schema, goes back with its result, and the idle model is unloaded', async () => {
  const file = tiny({ words: ['Looking.', '||call: '], tools: true });
  const properties = { path: { enum: ['a.txt'] }, limit: { const: null } };
  const tools = [
    { name: 'read', description: 'Reads.', parameters: { type: 'object', properties, required: ['path'] } },
  ];
  const first = await ask(file, [user('Read it.')], { tools });
  expect(first.parts).toMatchObject([
    { type: 'commentary', text: 'Looking.' },
    { type: 'call', name: 'read', input: '{"path":"a.txt"}' },
  ]);
  const result = {
    ...user('x'.repeat(500)),
    role: 'tool',
    callId: first.parts[1].callId,
    name: 'read',
    isError: false,
  };
  const settings = { ...local, idleMinutes: 0.001 };
  const second = await ask(file, [user('Read it.'), assistant(first), result], { tools, settings });
  expect(second.usage.cacheRead).toBeGreaterThanOrEqual(promptTokens(first.usage));
  expect(second.usage.input).toBeGreaterThan(500);
  await until(() => runnersOf(process.pid).length === 0);
}, 90_000);

test('a file that is no model is named with the cause', async () => {
  const whole = fs.readFileSync(tiny({ words: ['Hi'] }));
  const folder = scratchFolder({ 'page.gguf': '<html>', 'cut.gguf': whole.subarray(0, whole.length >> 1) });
  const problem = (name) => ask(path.join(folder, name), [user('Hi')]).catch(({ message }) => message);
  expect(await problem('none.gguf')).toContain('none.gguf does not exist');
  expect(await problem('page.gguf')).toContain('page.gguf is not a GGUF model');
  expect(await problem('cut.gguf')).toContain('cut.gguf could not be loaded');
}, 90_000);

test('run takes a relative path, reads calls from text when the template has no tools, and takes the model with it when killed', async () => {
  const cwd = scratchFolder();
  const words = ['<call tool="write">', '{"intent": "Greeting", "path": "hello.txt", "content": "hello"}', '</call>'];
  writeTinyModel(path.join(cwd, 'tiny-1b.gguf'), { words });
  const env = cleanEnvironment();
  writeFiles(env.SIGHTLINE_HOME, { 'settings.json': JSON.stringify({ local }) });
  const run = startCommand(['run', '--json', '--model', 'local/tiny-1b.gguf', 'Greet'], { cwd, env });
  await until(() => run.events().some(({ type }) => type === 'tool.finished'));
  const [runner] = runnersOf(run.child.pid);
  run.child.kill('SIGKILL');

  expect(fs.readFileSync(path.join(cwd, 'hello.txt'), 'utf8')).toContain('hello');
  expect(run.events().findLast(({ type }) => type === 'epoch.started')).toMatchObject({
    encoding: 'text',
    contextWindow: 16_384,
  });
  expect(runner).toBeDefined();
  await until(
    () =>
      !execFileSync('ps', ['-Aww', '-o', 'pid=,args='])
        .toString()
        .match(new RegExp(`^ *${runner} .*model-runner`, 'm')),
  );
}, 90_000);
