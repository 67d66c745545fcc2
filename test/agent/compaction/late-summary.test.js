import { expect, onTestFinished, test } from 'vitest';
import { Ledger } from '../../../src/ledger/ledger.ts';
import { call, startSession, until } from '../../support/engine.js';

test('a summary that arrives once another process has the session is dropped, and nothing crashes', async () => {
  const rejections = [];
  const collect = (error) => rejections.push(error.message);
  process.on('unhandledRejection', collect);
  onTestFinished(() => process.off('unhandledRejection', collect));
  const arrival = Promise.withResolvers();
  const steps = Array.from({ length: 20 }, (_, index) => call('read', { path: 'a.txt', limit: index + 1 }));
  const session = await startSession([...steps, { text: 'Done.' }, { text: 'Again.' }], {
    files: { 'a.txt': 'line\n'.repeat(30) },
    server: { summary: { text: 'So far.', hold: arrival.promise } },
  });
  await session.turn('Survey');
  expect(await session.call('summary.read')).toMatchObject({ updating: true });

  const other = new Ledger(session.home);
  const release = await until(() => other.claim(session.id));
  arrival.resolve();
  await until(async () => !(await session.call('summary.read')).updating);
  await new Promise(setImmediate);
  release();
  other.close();
  expect(rejections).toEqual([]);
  expect(await session.turn('Go on')).toMatchObject({ outcome: 'completed' });
});
