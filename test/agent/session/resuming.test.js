import { expect, test, vi } from 'vitest';
import { startSession } from '../../support/engine.js';
import { scratchFolder } from '../../support/scratch.js';

const connect = (session, root, options) => session.engine.connect({ root, options, attended: true });

test('"last" is the session that was used last, though the clock has been set back since', async () => {
  const session = await startSession([{ text: 'One.' }, { text: 'Two.' }]);
  const last = async () => (await connect(session, session.root, { resume: 'last' }).call('link.describe', {})).resume;
  await session.turn('First');
  const { now } = Date;
  vi.spyOn(Date, 'now').mockImplementation(() => now() - 3_600_000);
  const later = await startSession([{ text: 'Two.' }], { root: session.root, home: session.home });
  await later.turn('Second');
  await session.call('session.rename', { title: 'Renamed' });
  expect(await last()).toBe(later.id);
  vi.restoreAllMocks();
  await session.turn('Third');
  expect(await last()).toBe(session.id);
});

test('a wrong --resume leaves the project neither open nor trusted', async () => {
  const session = await startSession([]);
  const root = scratchFolder({ '.sightline/settings.json': '{"permissions": {"allow": ["shell(make)"]}}' });
  expect(() => connect(session, root, { resume: 'nothing', trust: true })).toThrow('has no session nothing');
  expect(await connect(session, root).call('permissions.list', {})).toMatchObject({ trust: { trusted: false } });
});
