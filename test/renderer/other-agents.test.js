import { setImmediate } from 'node:timers/promises';
import { afterAll, expect, test, vi } from 'vitest';

const logs = ['newest', 'broken', 'oldest'].map((file) => ({ file, bytes: 1, modifiedAt: 1 }));
const [asked, answers] = [[], []];
const call = (name, { file }) => {
  asked.push(file ?? name);
  return name === 'import.find' ? { result: logs } : new Promise((answer) => answers.push(answer));
};
// Test files share their modules, and the bridge keeps the window that it was loaded with.
vi.resetModules();
afterAll(() => vi.unstubAllGlobals().resetModules());
vi.stubGlobal('window', { sightline: { listen() {}, call } });
const { auditLogs, useAuditing, versionOf } = await import('../../renderer/other-agents/auditing.ts');

const turn = (headline, paths, ...standings) => ({
  headline,
  worked: paths.length > 0,
  files: paths.map((path) => ({ path })),
  checks: [{}],
  warnings: standings.map((standing) => ({ standing })),
});

async function answer(reply) {
  answers.shift()(reply);
  await setImmediate();
}

test('logs are audited one at a time and past a broken one, until the user leaves, and on from there', async () => {
  expect(asked).toEqual([]);
  const firstVisit = new AbortController();
  auditLogs(firstVisit.signal);
  await setImmediate();
  expect(asked.splice(0)).toEqual(['import.find', 'newest']);

  firstVisit.abort();
  auditLogs(new AbortController().signal);
  await setImmediate();
  expect(asked.splice(0)).toEqual(['import.find']);

  await answer({ result: [turn('warned', ['a', 'b'], 'open', 'settled'), turn('quiet', ['b']), turn('idle', [])] });
  await answer({ problem: { code: 'audit.log', message: 'It is no log.' } });
  await answer({ result: [turn('worked', ['a'], 'settled'), turn('idle', [])] });
  expect(asked).toEqual(['broken', 'oldest']);
  expect(logs.map((log) => useAuditing.getState().results[versionOf(log)])).toEqual([
    { totals: { turns: 3, files: 2, checks: 3, warnings: 1, headline: 'warned' } },
    { problem: 'It is no log.' },
    { totals: { turns: 2, files: 1, checks: 2, warnings: 0, headline: 'worked' } },
  ]);
});
