import { onTestFinished, vi } from 'vitest';
import { startSession } from '../support/engine.js';
import { scratchFolder } from '../support/scratch.js';

export const done = { text: 'Done.' };

/** A session whose project holds `files` and whose user's home folder holds `user`. */
export async function setUp(script, { user = {}, env = () => ({}), trust, ...options } = {}) {
  const userHome = scratchFolder(user, 'home');
  for (const [name, value] of Object.entries({ HOME: userHome, ...env(userHome) })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const session = await startSession(script, options);
  if (trust) await session.call('project.trust', { trusted: true });
  return Object.assign(session, {
    userHome,
    sent: (step = -1) =>
      session.server.steps
        .at(step)
        .messages.map(({ text }) => text)
        .join('\n'),
    offered: (step = -1) => session.server.steps.at(step).body.tools.map((tool) => tool.function.name),
    notices: () => session.of('notice').map(({ text }) => text),
    list: async () => (await session.call('extensions.list')).extensions,
  });
}

/** A settings file's text, from `[event, matcher, command, more]` for each hook. */
export function hooks(...entries) {
  const byEvent = {};
  for (const [event, matcher, command, more] of entries) {
    byEvent[event] = [...(byEvent[event] ?? []), { matcher, hooks: [{ type: 'command', command, ...more }] }];
  }
  return JSON.stringify({ hooks: byEvent });
}

export const prints = (answer) => `echo '${JSON.stringify(answer)}'`;
export const decides = (permissionDecision, more) => prints({ hookSpecificOutput: { permissionDecision, ...more } });
