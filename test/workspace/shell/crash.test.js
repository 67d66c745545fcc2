import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cleanEnvironment, scratchFolder } from '../../support/scratch.js';
import { commandLines, patiently, uniqueSleep } from './rig.js';

test('everything dies with an engine that is killed, daemons too, and its temporary folder goes', async () => {
  const { sleep, count } = uniqueSleep();
  const temp = scratchFolder({}, 'tmp');
  const command = `trap '' HUP TERM; (setsid ${sleep} <&- >&- 2>&- &); ${sleep}`;
  const script = path.join(import.meta.dirname, 'doomed-engine.js');
  const engine = spawn(
    process.execPath,
    ['--experimental-transform-types', '--no-warnings', script, scratchFolder(), scratchFolder(), command],
    { env: cleanEnvironment({ ELECTRON_RUN_AS_NODE: '1', TMPDIR: temp }), stdio: 'inherit' },
  );
  onTestFinished(() => engine.kill('SIGKILL'));
  await expect.poll(count, patiently).toBe(6);
  engine.kill('SIGKILL');
  await expect.poll(count, patiently).toBe(0);
  await expect.poll(() => commandLines().filter((line) => line.includes(temp)), patiently).toEqual([]);
  await expect.poll(() => fs.readdirSync(temp), patiently).toEqual([]);
});
