// Times the repo map with an empty cache and a full one: node scripts/bench.js repo-map [--show] [--task WORDS] [FOLDER…]
import fs from 'node:fs';
import os from 'node:os';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { parseArgs } from 'node:util';
import { mapSession } from '../test/workspace/repo-map/map-session.js';

const options = { show: { type: 'boolean' }, task: { type: 'string' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const runs = 3;
const median = (times) => Math.round(times.sort((a, b) => a - b)[runs >> 1]);

async function measure(root) {
  const times = { cold: [], warm: [] };
  const delay = monitorEventLoopDelay({ resolution: 1 });
  let output;
  delay.enable();
  for (let run = 0; run < runs; run++) {
    const { map } = mapSession(root);
    for (const kind of [times.cold, times.warm]) {
      const started = performance.now();
      output = await map({ task: values.task });
      kind.push(performance.now() - started);
    }
  }
  delay.disable();
  const stall = `longest main-thread stall ${Math.round(delay.max / 1e6)} ms`;
  const notes = output.match(/^\[.*/gm)?.join(' ') ?? '';
  return `cold ${median(times.cold)} ms, warm ${median(times.warm)} ms, ${stall}\n${notes}`;
}

console.log(`${os.availableParallelism()} × ${os.cpus()[0].model}, load ${os.loadavg()[0].toFixed(1)}`);
for (const folder of positionals.length > 0 ? positionals : ['.']) {
  const root = fs.realpathSync(folder);
  console.log(`${folder}:`, await (values.show ? mapSession(root).map({ task: values.task }) : measure(root)));
}
