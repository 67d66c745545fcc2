import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { entryPath } from '../../src/platform/app-paths.ts';
import { OnDemandWorker } from '../../src/platform/workers.ts';
import { Problem } from '../../src/protocol/problem.ts';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const source = (file) => JSON.stringify(new URL(`../../src/${file}`, import.meta.url));
const program = `
  import { threadId } from 'node:worker_threads';
  import { serve } from ${source('platform/workers.ts')};
  import { Problem } from ${source('protocol/problem.ts')};
  const parent = serve({
    id: () => threadId,
    count: () => [1, 2, 3].forEach((number) => parent.heard.asEvent(number)),
    refuse() { throw new Problem('test.refused', 'No.'); },
    bug: () => null.field,
    crash: () => new Promise(() => setImmediate(() => { throw new RangeError('Crashed.'); })),
    exit: () => process.exit(3),
    spin() { for (;;); },
    hoard() { for (const all = []; ; ) all.push(Array(10_000).fill(all.length)); },
  });`;

function start(options) {
  const folder = scratchFolder();
  writeFiles(folder, { 'package.json': '{ "type": "module" }', 'fixture.js': program });
  const name = path.relative(path.dirname(entryPath('')), path.join(folder, 'fixture'));
  const execArgv = ['--experimental-transform-types', '--no-warnings'];
  const worker = new OnDemandWorker(name, { execArgv, idleMs: 60_000, ...options });
  onTestFinished(() => worker.end());
  return (job, signal) => worker.ask((api) => api[job](), signal);
}

test('a Problem crosses as a Problem and a bug does not, and the worker goes on', async () => {
  const ask = start();
  const id = await ask('id');
  await expect(ask('refuse')).rejects.toEqual(new Problem('test.refused', 'No.'));
  const bug = await ask('bug').catch((error) => error);
  expect(bug).not.toBeInstanceOf(Problem);
  expect(bug.stack).toContain('fixture.js');
  expect(await ask('id')).toBe(id);
});

test('what a worker says during a call is heard in order, before the answer', async () => {
  const heard = [];
  await start({ offered: { heard: (number) => heard.push(number) } })('count');
  expect(heard).toEqual([1, 2, 3]);
});

test.each([
  ['crash', { message: 'Crashed.' }],
  ['exit', { message: expect.stringContaining('worker ended with code 3') }],
  ['hoard', { code: 'ERR_WORKER_OUT_OF_MEMORY' }],
])('a worker that is lost to %s fails its call, and another takes its place', async (name, error) => {
  const ask = start({ resourceLimits: { maxOldGenerationSizeMb: 64 } });
  const id = await ask('id');
  await expect(ask(name)).rejects.toMatchObject(error);
  expect(await ask('id')).not.toBe(id);
});

test('an abort terminates a busy worker, and is thrown as its reason', async () => {
  const ask = start();
  const id = await ask('id');
  const stop = new AbortController();
  const spinning = ask('spin', stop.signal);
  stop.abort('interrupted');
  await expect(spinning).rejects.toBe('interrupted');
  expect(await ask('id')).not.toBe(id);
});
