import fs from 'node:fs';
import path from 'node:path';
import { call, startSession, until } from '../support/engine.js';
import { scratchFolder } from '../support/scratch.js';

/** A session with these servers in the user's settings. Unless `mcp` says otherwise, its first request waits for them. */
export async function sessionWith(mcpServers, { mcp, ...options } = {}) {
  const settings = { mcpServers, mcp: { waitSeconds: 30, ...mcp } };
  const session = await startSession([], { mode: 'full', settings, ...options });
  const list = async () => (await session.call('mcp.list')).servers;
  return Object.assign(session, {
    list,
    /** Resolves to the server's row once it is in that state. */
    reaches: (name, state) => until(async () => (await list()).find((row) => row.name === name && row.state === state)),
    /** One turn that makes these `[tool, args]` calls, a step each. Resolves to their results. */
    async run(...calls) {
      session.server.add(...calls.map(([name, args]) => call(name, { intent: 'Trying it.', ...args })), {
        text: 'Done.',
      });
      const before = session.of('tool.finished').length;
      await session.turn('Go on.');
      return session.of('tool.finished').slice(before);
    },
    notices: () =>
      session
        .of('notice')
        .map(({ text }) => text)
        .join('\n'),
  });
}

export const scratchFile = () => path.join(scratchFolder(), 'file');

export const pidsIn = (file) =>
  fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim().split('\n').map(Number) : [];

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/^State:\tZ/m.test(fs.readFileSync(`/proc/${pid}/status`, 'utf8'));
  } catch {
    return false;
  }
}
