import fs from 'node:fs';
import { expect, test } from 'vitest';
import { done, hooks, setUp } from '../../extensions/rig.js';
import { until } from '../../support/engine.js';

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

test('when an interjection that kept a turn going is removed, the provider accepts the next request', async () => {
  const answer = Promise.withResolvers();
  const slowHook = 'if grep -q Wait; then until [ -e go ]; do sleep 0.02; done; fi';
  const files = { '.claude/settings.json': hooks(['UserPromptSubmit', '', slowHook]) };
  const session = await setUp([{ ...done, hold: answer.promise }, done], { files, trust: true, wire: 'messages' });
  await session.send('Go');
  await until(() => session.server.steps.length > 0);
  await session.send('Wait', 'interject');
  answer.resolve();
  await until(() => session.of('hook.started').length === 2);
  await session.call('input.remove', { inputId: session.state.queue[0].inputId });
  fs.writeFileSync(session.file('go'), '');
  expect(await session.idle()).toMatchObject({ outcome: 'completed' });
  expect(session.sent()).not.toContain('Wait');
});
