// What deleting a session of 100,000 calls costs the main thread and a session that goes on writing meanwhile.
import fs from 'node:fs';
import path from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Engine } from '../src/engine/engine.ts';
import { scratchFolder } from '../test/support/scratch.js';
import { storeSession } from '../test/support/stored-session.js';

const [home, root] = [scratchFolder({}, 'data'), scratchFolder()];
const [sessionId, later] = ['long', 'later'];
storeSession({
  home,
  root,
  id: sessionId,
  image: (turn) => (turn % 20 ? undefined : Buffer.from(`image ${turn}`)),
  calls: 100_000,
});
// A later session, whose pages must be moved before the file can shrink.
storeSession({ home, root, id: later, calls: 5000 });
const engine = new Engine(home);
const client = engine.connect({ root, attended: false });
const { id: writer } = await client.call('session.create', { config: { mode: 'ask' } });
const megabytes = () =>
  ['', '-wal'].reduce((sum, end) => sum + fs.statSync(path.join(home, `ledger.db${end}`)).size / 1e6, 0).toFixed(0);

async function timed(label, work) {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  const writes = [];
  const writing = setInterval(() => {
    const at = performance.now();
    void client.call('session.rename', { sessionId: writer, title: `${at}` });
    writes.push(performance.now() - at);
  }, 20);
  const [startedAt, before] = [performance.now(), megabytes()];
  delay.enable();
  await work();
  clearInterval(writing);
  writes.sort((a, b) => a - b);
  const write = (share) => writes[Math.floor((writes.length - 1) * share)].toFixed(1);
  console.log(
    `${label}: ${((performance.now() - startedAt) / 1000).toFixed(1)} s, ledger ${before} MB to ${megabytes()} MB, ` +
      `longest block ${(delay.max / 1e6).toFixed(0)} ms, other writes ${write(0.5)} ms median, ${write(0.99)} p99, ${write(1)} at most`,
  );
}

await timed('measure', () => client.call('storage.measure', {}));
await timed('delete 100,000 calls', () => client.call('session.delete', { sessionId }));
await timed('delete 5,000 calls', () => client.call('session.delete', { sessionId: later }));
await engine.close();
