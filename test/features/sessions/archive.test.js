import { expect, test } from 'vitest';
import { Ledger } from '../../../src/ledger/ledger.ts';
import { call, startSession, until } from '../../support/engine.js';

const done = { text: 'Done.' };
const titles = async (session, archived) =>
  (await session.client.call('sessions.list', { limit: 10, archived })).map(({ title }) => title);

test('renaming, archiving and restoring keep the order, and a message or a fork is in sight again', async () => {
  const session = await startSession([done, done]);
  await session.turn('First');
  await until(() => Date.now() > session.state.updatedAt);
  const { id } = await session.client.call('session.create', { config: session.config });
  await session.call('session.rename', { sessionId: id, title: 'Second' });
  await until(() => Date.now() > session.pushes.at(-1).session.updatedAt);

  await session.call('session.rename', { title: ' A new\nname ' });
  await expect(session.call('session.rename', { title: ' ' })).rejects.toThrow('The title is empty.');
  await session.call('session.archive', { archived: true });
  await session.restart();
  expect([await titles(session), await titles(session, true)]).toEqual([['Second'], ['A new name']]);
  await session.call('session.archive', { archived: false });
  expect(await titles(session)).toEqual(['Second', 'A new name']);

  await session.call('session.archive', { archived: true });
  await session.call('session.fork');
  expect(await titles(session, true)).toEqual(['A new name']);
  await session.turn('Again');
  expect(await titles(session)).toEqual(['A new name', 'A new name (fork)', 'Second']);
});

test('a session that waits for the user is not hidden', async () => {
  const session = await startSession([call('write', { path: 'a.txt', content: 'a' })], { mode: 'ask' });
  await session.send('Write');
  await session.approval();
  await expect(session.call('session.archive', { archived: true })).rejects.toThrow('Stop it first');
  await session.call('session.interrupt');
  await session.call('session.archive', { archived: true });
  expect(await titles(session)).toEqual([]);
});

test('a state that was cached just after a rename is still used', async () => {
  const session = await startSession([]);
  await until(() => Date.now() > session.state.updatedAt);
  await session.call('session.rename', { title: 'Later' });
  const ledger = new Ledger(session.home);
  ledger.cacheState(session.id, session.state);
  expect(ledger.cachedState(session.id)?.title).toBe('Later');
  ledger.close();
});
