// Times the shell tool in the sandbox, from `run` to its result, on a throwaway project: node bench/shell.js
import { execFileSync } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { findElectron } from '../scripts/electron-runtime.js';
import { cleanEnvironment, scratchFolder, scratchRepository } from '../test/support/scratch.js';

async function time(name, runs, once) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const started = performance.now();
    // A run that has something to prepare returns the moment from which it counts.
    const from = (await once()) ?? started;
    times.push(performance.now() - from);
  }
  times.sort((a, b) => a - b);
  const [median, slowest] = [times[runs >> 1], times.at(-1)].map((ms) => ms.toFixed(1));
  console.log(`${name}: median ${median} ms, slowest ${slowest} ms, ${runs} runs`);
}

async function measure() {
  const { openRig } = await import('../test/workspace/shell/rig.js');
  const files = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`src/${n % 50}/${n}.js`, '']));
  const rig = openRig(scratchRepository(files), scratchFolder(), { probe: true });
  const run = async (command) => {
    const result = await rig.run(command);
    if (result.exitCode !== 0) throw new Error(result.output);
  };
  console.log(`${os.cpus().length} × ${os.cpus()[0].model}, Node ${process.versions.node}, load ${os.loadavg()[0]}`);
  await time('probe', 1, async () => {
    const status = await rig.sandbox.status();
    if (!status.available) throw new Error(status.problem);
  });
  await time('first command', 1, () => run('true'));
  await time('true', 200, () => run('true'));
  await time('true, bare bash', 200, () => void execFileSync('/bin/bash', ['-c', 'true'], { stdio: 'ignore' }));
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await time('50 MB', 5, () => run(`yes ${'x'.repeat(99)} | head -c 50000000`));
  delay.disable();
  console.log(`50 MB, longest stall of the engine: ${(delay.max / 1e6).toFixed(1)} ms`);
  await time('interrupt', 11, async () => {
    const interrupt = new AbortController();
    const running = rig.run("trap '' TERM; yes", { signal: interrupt.signal });
    await sleep(500);
    const from = performance.now();
    interrupt.abort();
    await running;
    return from;
  });
  await rig.close();
}

if (process.versions.electron) await measure();
else {
  const script = fileURLToPath(import.meta.url);
  execFileSync(process.execPath, [path.join(script, '../../scripts/build.js'), 'node'], { stdio: 'inherit' });
  const env = cleanEnvironment({ ELECTRON_RUN_AS_NODE: '1' });
  execFileSync(findElectron(), ['--experimental-transform-types', '--no-warnings', script], { env, stdio: 'inherit' });
}
