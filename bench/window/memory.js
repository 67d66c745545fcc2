// Memory over one long turn, with the compactions that a window of 200,000 tokens brings.
import fs from 'node:fs';
import { send } from '../../test/support/app.js';
import { startModel } from './model.js';
import { callAt, inWindow, newPlace, processTree } from './rig.js';

const steps = 2000;
const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;

/** With shared pages counted once. */
const resident = (pid) =>
  1024 * Number(/^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0);

/** The heaps are measured after a collection, and the processes before it. */
async function report(step, { app, page }) {
  const all = processTree(app.process().pid).reduce((sum, pid) => sum + resident(pid), 0);
  const main = await app.evaluate(() => {
    process.getBuiltinModule('v8').setFlagsFromString('--expose-gc');
    process.getBuiltinModule('vm').runInNewContext('gc')();
    return process.memoryUsage().heapUsed;
  });
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devTools.send('Runtime.getHeapUsage');
  await devTools.detach();
  console.log(
    `Step ${step}: ${megabytes(all)} in all processes; heaps: main ${megabytes(main)}, page ${megabytes(usedSize)}`,
  );
}

export async function memory() {
  const done = Promise.withResolvers();
  let step = 0;
  let window;
  const model = await startModel(async () => {
    if (step > 0 && step % 500 === 0) await report(step, window);
    if (step < steps) return { call: callAt(step++) };
    done.resolve();
    return { text: 'Done.' };
  });
  const place = newPlace();
  await inWindow(place, model.args, async (opened) => {
    window = opened;
    await send(window.page, 'Check every part');
    await done.promise;
  });
  model.close();
}
