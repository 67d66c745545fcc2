import { expect, onTestFinished, test, vi } from 'vitest';
import { startSession, until } from '../support/engine.js';

test('text that streamed to the page before a reload is not shown twice', async () => {
  const session = await startSession([{ text: 'Said once.', hold: new Promise(() => {}) }]);
  await session.send('Say it.');
  const streamed = () => session.pushes.flatMap(({ update }) => (update?.type === 'append' ? update.text : []));
  await until(() => streamed().join('') === 'Said once.');

  // As in the app, pushes that are still waiting for their frame go out ahead of a command's answer.
  let deliver;
  const sightline = {
    listen(listener) {
      deliver = listener;
    },
    async call(name, input) {
      const result = await session.client.call(name, input);
      deliver(session.pushes.splice(0));
      return { result };
    },
  };
  vi.stubGlobal('window', { sightline });
  onTestFinished(() => vi.unstubAllGlobals());
  // The bridge listens as it loads, and another test file in this worker may have loaded it.
  vi.resetModules();
  const { showSession, useSession } = await import('../../renderer/state/session.ts');
  await showSession(session.id);
  expect(useSession.getState().live.parts).toEqual([{ type: 'text', text: 'Said once.' }]);
});
