import fs from 'node:fs';
import { expect, test } from 'vitest';
import { done, hooks, setUp } from '../../extensions/rig.js';
import { call, until } from '../../support/engine.js';
import { team } from '../../support/team.js';

test("an interrupt does not wait for another session's command, behind which a hook is queued", async () => {
  const script = team({
    First: [call('shell', { command: 'while [ ! -e go ]; do sleep 0.02; done' }), done],
    Second: [call('shell', { command: 'sleep 15' }), done],
  });
  const files = { '.claude/settings.json': hooks(['PostToolUse', 'Bash', 'true']) };
  const session = await setUp(script, { files, trust: true, mode: 'full' });
  await session.send('First');
  await until(() => session.of('terminal.opened').length > 0);
  const { id: sessionId } = await session.client.call('session.create', { config: session.config });
  const otherHas = async (type) =>
    (await session.call('session.subscribe', { sessionId, after: 0 })).events.some((event) => event.type === type);
  await session.call('session.send', { sessionId, text: 'Second', delivery: 'queue' });
  await until(() => otherHas('tool.called'));
  fs.writeFileSync(session.file('go'), '');
  await until(() => otherHas('terminal.opened'));

  await session.call('session.interrupt');
  expect(await otherHas('hook.started')).toBe(false);
  expect((await session.call('terminals.list')).map(({ state }) => state)).toContain('running');
  expect(session.of('tool.finished')).toMatchObject([{ status: 'ok' }]);
});
