// Imports a large log, and measures time, memory and the main thread's delay: node scripts/bench.js import [MB]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { longClaudeLog } from '../test/features/import-export/logs.js';
import { cleanEnvironment, scratchFolder } from '../test/support/scratch.js';

const megabytes = Number(process.argv[2] ?? 500);
const output = 'const total = items.reduce((sum, item) => sum + item.price, 0);\n'.repeat(300);
const steps = Math.ceil((megabytes * 1e6) / (output.length + 1000));

const clean = cleanEnvironment({ ELECTRON_RUN_AS_NODE: '1' });
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, clean);

const file = path.join(scratchFolder(), 'log.jsonl');
for (const record of longClaudeLog(steps, output)) fs.appendFileSync(file, `${JSON.stringify(record)}\n`);

const { Engine } = await import('../src/engine/engine.ts');
const engine = new Engine(clean.SIGHTLINE_HOME);
const client = engine.connect({ root: scratchFolder(), attended: false });
const inMegabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;

async function measure(label, work) {
  const [before, start] = [process.memoryUsage.rss(), performance.now()];
  const result = await work();
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  const peak = process.resourceUsage().maxRSS * 1024;
  console.log(`${label}: ${seconds} s, memory ${inMegabytes(before)} before and ${inMegabytes(peak)} at its peak`);
  return result;
}

console.log(`${os.availableParallelism()} × ${os.cpus()[0].model}, load ${os.loadavg()[0]}`);
const delay = monitorEventLoopDelay();
delay.enable();
const [{ sessionId, message }] = await measure(`import ${inMegabytes(fs.statSync(file).size)}`, () =>
  client.call('import.run', { paths: [file] }),
);
console.log(`${message} The main thread's longest delay was ${Math.round(delay.max / 1e6)} ms.`);
await measure('import it again', () => client.call('import.run', { paths: [file] }));
await measure('open the session', () => client.call('session.page', { sessionId }));
await measure('load its conversation', () => client.call('context.read', { sessionId }));
await engine.close();
