import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { logCrashedChildren, logFile, reportProblem } from '../../src/platform/app-log.ts';
import { entryPath } from '../../src/platform/app-paths.ts';
import { bin, commandLine } from '../support/command.js';
import { until } from '../support/engine.js';
import { scratchFolder } from '../support/scratch.js';

test.each([
  ['exception', 'function buggy() { throw new TypeError(words) }'],
  ['rejection', 'async function buggy() { throw new TypeError(words) }'],
])('an uncaught %s ends the command with 1, and is logged without its words', async (_, buggy) => {
  const held = { text: 'Private reply', hold: new Promise(() => {}) };
  const { start, run, env, server } = await commandLine([held, { text: 'Back.' }]);
  const bug = `const words = 'Private ' + process.env.SIGHTLINE_API_KEY + '\\n    at Private (x.js:1:1)';
    process.on('SIGUSR2', ${buggy});`;
  env.NODE_OPTIONS = `--require ${path.join(scratchFolder({ 'bug.cjs': bug }), 'bug.cjs')}`;
  const command = start('Private request');
  await until(() => server.steps.length === 1);
  command.child.kill('SIGUSR2');

  const file = path.join(env.SIGHTLINE_HOME, 'logs/sightline.log');
  expect(await command.done).toMatchObject({ code: 1, stderr: expect.stringContaining(`happened is in ${file}`) });
  const log = fs.readFileSync(file, 'utf8');
  expect(log).toMatch(/command: TypeError\n {4}at .*buggy .*bug\.cjs:2/);
  expect(log).not.toMatch(new RegExp(`Private|${server.key}`));
  expect(await run('--resume', 'last', 'Again')).toMatchObject({ code: 0, stdout: 'Back.\n' });
});

test.runIf(fs.existsSync('/dev/full'))(
  'a full disk under the output fails a run, and a closed pipe does not',
  async () => {
    const { start, root, env, model } = await commandLine([{ text: 'Lost.' }, { text: 'Unwanted.' }]);
    const full = fs.openSync('/dev/full', 'w');
    const options = { cwd: root, env: { ...env, ELECTRON_RUN_AS_NODE: '1' }, stdio: ['ignore', full, 'pipe'] };
    const child = spawn(process.execPath, [bin, 'run', ...model.args, 'Answer'], options);
    fs.closeSync(full);
    const [said, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
    expect(said.join('')).toContain('The standard output could not be written: the disk is full.');
    expect(code).toBe(1);

    const unread = start('--json', 'Answer');
    unread.child.stdout.destroy();
    expect(await unread.done).toMatchObject({ code: 0, stderr: expect.not.stringContaining('could not be written') });
  },
);

test('crashed children and workers are logged by name alone, and ordinary failures are not', async () => {
  logCrashedChildren();
  const shell = (command) => once(spawn('sh', ['-c', command], { cwd: scratchFolder() }), 'close');
  await shell('exit 1');
  await shell('ulimit -c 0; kill -SEGV $$ # Private');
  const host = spawn(process.execPath, [entryPath('shell-host')]);
  process.kill(host.pid, 'SIGKILL');
  await once(host, 'close');
  await once(new Worker('throw new RangeError("Private")', { eval: true }), 'error');
  const log = fs.readFileSync(logFile(), 'utf8');
  expect(log.match(/(?<=^\S+ \[\d+\] ).*/gm)).toEqual([
    'child process sh ended with SIGSEGV',
    'child process shell-host.js ended with SIGKILL',
    'worker: RangeError',
  ]);
  expect(log).not.toContain('Private');
});

test('the log stays under about a megabyte, and only its owner can read it', () => {
  for (let count = 0; count < 3000; count++) reportProblem('x'.repeat(500), new Error());
  const files = fs.globSync(`${logFile()}*`).map((file) => fs.statSync(file));
  expect(files.map(({ size, mode }) => [size < 520 * 1024, mode & 0o777])).toEqual(Array(2).fill([true, 0o600]));
});
