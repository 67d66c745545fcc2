import fs from 'node:fs';
import { expect, test } from 'vitest';
import { done, hooks, setUp } from '../extensions/rig.js';
import { until } from '../support/engine.js';

test('when the message that began a turn is removed before it is sent, the model is not asked', async () => {
  const files = { '.claude/settings.json': hooks(['SessionStart', '', 'until [ -e go ]; do sleep 0.02; done']) };
  const session = await setUp([done, done], { files, trust: true });
  await session.send('Delete the tests');
  await until(() => session.of('hook.started').length > 0);
  await session.call('input.remove', { inputId: session.state.queue[0].inputId });
  fs.writeFileSync(session.file('go'), '');
  await session.idle();
  expect(session.server.steps).toHaveLength(0);
  await session.turn('Run the tests');
  expect(session.lastSent('user').at(-1)).toMatch(/Run the tests$/);
});
