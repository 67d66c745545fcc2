// The processor time of all of the app's processes while nothing happens.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { send } from '../../test/support/app.js';
import { startModel } from './model.js';
import { callAt, inWindow, newPlace, processTree } from './rig.js';

const settleMs = 30_000;
const watchMs = 60_000;

/** In hundredths of a second, which is the kernel's unit. */
function processorTime(pid) {
  const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return Number(user) + Number(system);
}

async function report(label, app) {
  await sleep(settleMs);
  const before = new Map(processTree(app.process().pid).map((pid) => [pid, processorTime(pid)]));
  await sleep(watchMs);
  const used = processTree(app.process().pid).reduce(
    (sum, pid) => sum + processorTime(pid) - (before.get(pid) ?? 0),
    0,
  );
  console.log(`${label}: ${((used * 1000) / watchMs).toFixed(2)}% of a core`);
}

export async function idle() {
  const waiting = { name: 'shell', args: { intent: 'Waiting', command: 'sleep 300', wait_seconds: 300 } };
  const replies = [{ call: callAt(3) }, { call: callAt(4) }, { text: 'Done.' }, { call: waiting }];
  const model = await startModel(() => replies.shift());
  await inWindow(newPlace(), model.args, async ({ app, page }) => {
    await send(page, 'Look');
    await page.getByText('Done.').waitFor();
    await report('Idle', app);
    await send(page, 'Wait');
    await report('Waiting for a command', app);
  });
  model.close();
}
