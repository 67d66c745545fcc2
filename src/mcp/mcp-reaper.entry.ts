// Ends the process trees of MCP servers: on request, when a server itself has died, and when the engine has.
import { setTimeout as sleep } from 'node:timers/promises';
import { streamChannel } from '../platform/workers.ts';
import { ProcessTree } from '../workspace/shell/process-tree.ts';
import type { ReaperApi } from './reaper.ts';

const graceMs = 1000;
const pollMs = 25;
const watchMs = 500;
/** Stands for a leader that has not started. */
const nobody = -1;

const trees = new Map<string, { tree: ProcessTree; leader: number }>();

async function end(id: string): Promise<void> {
  const { tree, leader = nobody } = trees.get(id) ?? {};
  if (tree?.signal(leader, 'SIGTERM')) {
    const deadline = Date.now() + graceMs;
    while (Date.now() < deadline && tree.members(leader).length > 0) await sleep(pollMs);
    tree.signal(leader, 'SIGKILL');
  }
  trees.delete(id);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

const api: ReaperApi = {
  expect: (id) => void trees.set(id, { tree: new ProcessTree(id), leader: nobody }),
  started: (id, leader) => void Object.assign(trees.get(id) ?? {}, { leader }),
  end,
};
streamChannel(api, process.stdin, process.stdout);

// A dead server's children can hold its pipes open, which would hide its death from the engine.
setInterval(() => {
  for (const [id, { leader }] of trees) if (leader !== nobody && !isAlive(leader)) void end(id);
}, watchMs);

const leave = () => Promise.all([...trees.keys()].map(end)).then(() => process.exit());
process.stdin.on('close', leave);
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, leave);
