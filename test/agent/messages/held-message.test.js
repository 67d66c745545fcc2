import { expect, test } from 'vitest';
import { startSession, until } from '../../support/engine.js';

test('a message that is being edited waits with those behind it, and an interrupt hands it back', async () => {
  const [first, last] = [Promise.withResolvers(), Promise.withResolvers()];
  const ok = { text: 'Ok.' };
  const session = await startSession([{ ...ok, hold: first.promise }, ok, ok, { ...ok, hold: last.promise }]);
  const sent = () => session.of('user.message').map(({ text }) => text);
  const queueAndHold = async (text, delivery) => {
    await session.send(text, delivery);
    const { inputId } = session.state.queue.at(-1);
    await session.call('input.hold', { inputId });
    return inputId;
  };

  await session.send('Start');
  await until(() => session.server.steps.length === 1);
  const inputId = await queueAndHold('delete the build folder');
  await session.send('then build');
  first.resolve();
  await until(() => !session.state.turn);
  await session.call('session.subscribe');
  expect(session.state.queue.map(({ text }) => text)).toEqual(['delete the build folder', 'then build']);
  await session.call('input.edit', { inputId, text: 'do NOT delete it', delivery: 'queue' });
  await session.idle();
  expect(sent()).toEqual(['Start', 'do NOT delete it', 'then build']);
  await expect(session.call('input.hold', { inputId })).rejects.toThrow('already been sent');

  await session.send('Again');
  await until(() => session.server.steps.length === 4);
  await queueAndHold('Use tabs', 'interject');
  last.resolve();
  await until(() => !session.state.turn);
  await session.restart();
  expect(session.state).toMatchObject({ queue: [], returned: [{ text: 'Use tabs' }], lastOutcome: 'completed' });
  expect(session.server.steps).toHaveLength(4);
});
