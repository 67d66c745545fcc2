// Indexes and searches one long session, and measures the main thread's delay: node scripts/bench.js search [CALLS]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { longClaudeLog } from '../test/features/import-export/logs.js';
import { cleanEnvironment, scratchFolder } from '../test/support/scratch.js';

const calls = Number(process.argv[2] ?? 100_000);
const env = cleanEnvironment({ ELECTRON_RUN_AS_NODE: '1' });
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, env);

// Each call prints another 600 characters of this project's own source.
const sources = fs.globSync('src/**/*.ts').map((file) => fs.readFileSync(file, 'utf8'));
const source = sources.join('');
const log = path.join(scratchFolder(), 'log.jsonl');
let offset = 0;
for (const record of longClaudeLog(calls, '')) {
  const [block] = record.message.content;
  if (block.type === 'tool_result') {
    offset = (offset + 600) % (source.length - 600);
    block.content += source.slice(offset, offset + 600);
  }
  fs.appendFileSync(log, `${JSON.stringify(record)}\n`);
}

const { Engine } = await import('../src/engine/engine.ts');
const { forgetDeletedSessions } = await import('../src/features/search/search-worker.ts');
const home = env.SIGHTLINE_HOME;
const engine = new Engine(home);
const client = engine.connect({ root: scratchFolder(), attended: false });
const [{ sessionId }] = await client.call('import.run', { paths: [log] });
const sizeOf = (name) => `${name} ${(fs.statSync(path.join(home, name)).size / 1e6).toFixed(1)} MB`;
const search = (query) => client.call('search.everything', { query });

async function time(label, work) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const { hits, matches } = (await work()) ?? {};
  const { user, system } = process.cpuUsage(cpu);
  const found = hits || matches ? `, ${(hits ?? matches).length} found` : '';
  console.log(
    `${label}: ${Math.round(performance.now() - start)} ms (CPU ${Math.round((user + system) / 1000)})${found}`,
  );
}

console.log(`${os.availableParallelism()} × ${os.cpus()[0].model}, load ${os.loadavg()[0]}, ${calls} calls`);
const delay = monitorEventLoopDelay();
delay.enable();
await time('first answer', () => search('landmark7x'));
await time('the rest of the index', async () => {
  while ((await search('')).indexed < 1) await setTimeout(500);
});
console.log(`${sizeOf('search.db')}, ${sizeOf('ledger.db')}`);
for (const query of ['landmark7x', 'liveBranch', 'const', 'session approval', 'e', '重试']) {
  await time(`search ${query}`, () => search(query));
  await time(`find ${query}`, () => client.call('search.session', { sessionId, query }));
}
console.log(`The main thread's longest delay was ${Math.round(delay.max / 1e6)} ms.`);
await time('delete the session', async () => {
  await client.call('session.delete', { sessionId });
  await forgetDeletedSessions(home);
});
console.log(sizeOf('search.db'));
await engine.close();
