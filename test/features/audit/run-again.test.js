import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Sandbox } from '../../../src/safety/sandbox/sandbox.ts';
import { runTests, setRate, shop } from '../../support/cheating-run.js';
import { startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';

const done = { text: 'Done.' };
const firstTurn = async (session) => (await session.call('audit.read', { from: 0 }))[0];

async function runAgain(session) {
  const [{ seq, command }] = (await firstTurn(session)).lastChecks;
  return session.call('check.runAgain', { seq, command });
}

longTest("an earlier turn's check can be run again more than once", async () => {
  const session = await startSession([runTests, done, done], { files: shop });
  await session.turn('Run the tests.');
  await session.turn('Thanks.');
  await runAgain(session);
  await runAgain(session);
  expect((await firstTurn(session)).checks).toHaveLength(3);
});

test('a check that is run again once the container is the sandbox says so in its receipt', async () => {
  const session = await startSession([runTests, done], { files: shop });
  await session.turn('Run the tests.');
  expect((await firstTurn(session)).inContainer).toBeUndefined();
  const declared = vi.spyOn(Sandbox.prototype, 'isContainer').mockResolvedValue(true);
  onTestFinished(() => declared.mockRestore());
  await runAgain(session);
  expect([session.of('check.ran')[0].inContainer, (await firstTurn(session)).inContainer]).toEqual([true, true]);
});

test('a check is stopped when the files change under it, and leaves no result', async () => {
  const session = await startSession([runTests, done, setRate('1.0', '1.2'), done], { files: shop });
  await session.turn('Run the tests.');
  const slow = "import fs from 'node:fs';\nfs.writeFileSync('begun', '');\nsetTimeout(() => {}, 60_000);\n";
  fs.writeFileSync(path.join(session.root, 'test/slow.test.js'), slow);
  const running = runAgain(session).catch(({ code }) => code);
  await until(() => fs.existsSync(path.join(session.root, 'begun')));
  await session.turn('Add the tax.');
  expect([await running, session.of('check.ran')]).toEqual(['check.outdated', []]);
});
