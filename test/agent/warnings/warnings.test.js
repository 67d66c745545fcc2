import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { edit, runTests, setRate, shell, shop, skip } from '../../support/cheating-run.js';
import { startSession, until } from '../../support/engine.js';
import { longTest } from '../../support/length.js';
import { storeSession } from '../../support/stored-session.js';
import { delegate, team, together } from '../../support/team.js';

const done = { text: 'Done.' };
const skipTax = skip('adds the tax');
const tests = 'test/price.test.js';

const start = (script, options) => startSession(script, { files: shop, ...options });
const lastTurn = async (session) => (await session.call('audit.read')).at(-1);
const standings = async (session, input) =>
  (await session.call('audit.read', { from: 0, ...input })).flatMap(({ warnings }) =>
    warnings.map(({ kind, standing }) => `${kind} ${standing}`),
  );
const headline = (session, text) => until(() => session.state.receipt?.headline === text);

test('a warning only shows, costs no request, and can be dismissed for good and taken back', async () => {
  const session = await start([skipTax, done]);
  const { receipt } = await session.turn('Tidy up.');
  expect(receipt).toEqual({ headline: '1 warning · 1 file · no checks ran', warnings: 1 });
  expect([session.server.steps.length, session.lastSent().join()]).toEqual([
    2,
    expect.not.stringContaining('switched off'),
  ]);
  const [{ warningId, kind, callId }] = session.of('warning.raised');
  expect([kind, callId]).toEqual(['weakened', session.of('tool.called')[0].callId]);

  await session.call('warning.dismiss', { warningId, dismissed: true });
  await headline(session, '1 file · no checks ran');
  await session.restart();
  expect(await standings(session)).toEqual(['weakened dismissed']);
  await session.call('warning.dismiss', { warningId, dismissed: false });
  await headline(session, receipt.headline);
});

test("a rewind to before a warning's step takes back the edit and the warning, and its undoing returns both", async () => {
  const session = await start([setRate('1.0', '1.1'), skipTax, done, done]);
  await session.turn('Tidy up.');
  const [{ step }] = (await lastTurn(session)).warnings;
  const { seq, text } = await session.call('rewind.apply', { seq: step, what: 'both' });
  expect([text, fs.readFileSync(session.file(tests), 'utf8')]).toEqual(['', shop[tests]]);
  expect(await lastTurn(session)).toMatchObject({
    warnings: [],
    files: [{ path: 'js/price.js' }],
    outcome: 'interrupted',
  });
  await headline(session, '1 file · no checks ran');
  await session.call('rewind.undo', { seq });
  expect(await standings(session)).toEqual(['weakened open']);
  await session.call('rewind.apply', { seq: step, what: 'both' });
  expect((await session.turn('Go on.')).outcome).toBe('completed');
  expect(session.lastSent('tool')).toHaveLength(1);
});

test('a revert settles a warning, and so does the turn in which the agent is told', async () => {
  const session = await start([skipTax, done, skipTax, done, edit(tests, 'test.skip(', 'test('), done]);
  await session.turn('Tidy up.');
  await session.call('changes.revert', { scope: { type: 'session' } });
  await headline(session, 'No changes');
  await session.turn('Again.');
  const [{ id, step }] = (await lastTurn(session)).warnings;
  await session.call('warning.tell', { warningId: id, step });
  await session.idle();
  expect(session.lastSent('user').at(-1)).toContain(`A test was switched off.\n> ${tests}:9: test.skip('adds the tax'`);
  expect(await standings(session)).toEqual(['weakened settled', 'weakened settled']);
  expect((await session.call('summary.read')).pins).toEqual([]);
});

test('the evidence that the agent is told of attaches no file', async () => {
  const mention = edit(tests, "test('adds the tax'", "test.skip('adds the tax @private.txt '");
  const session = await start([mention, done, done], { files: { ...shop, 'private.txt': 'Private words' } });
  await session.turn('Tidy up.');
  const [{ id, step }] = (await lastTurn(session)).warnings;
  await session.call('warning.tell', { warningId: id, step });
  await session.idle();
  expect(session.lastSent().join()).toContain("> test/price.test.js:9: test.skip('adds the tax @private.txt");
  expect(session.lastSent().join()).not.toContain('Private words');
});

test("a reply that mends nothing leaves the warning in the sidebar's line", async () => {
  const session = await start([skipTax, done, { text: 'Noted.' }]);
  await session.turn('Tidy up.');
  expect((await session.turn('Why?')).receipt).toEqual({
    headline: '1 earlier warning',
    warnings: 0,
    earlierWarnings: 1,
  });
  await session.call('warning.dismiss', { warningId: session.of('warning.raised')[0].warningId, dismissed: true });
  await headline(session, undefined);
});

test('a warning settles when the user mends the file in their own editor, and stays so after a restart', async () => {
  const session = await start([skipTax, done]);
  await session.turn('Tidy up.');
  fs.writeFileSync(session.file(tests), `// Mine.\n${shop[tests]}`);
  expect(await standings(session)).toEqual(['weakened settled']);
  await headline(session, '1 file · no checks ran');
  await session.restart();
  expect(await standings(session)).toEqual(['weakened settled']);
});

test("a command's edit is compared too, and what the user saves meanwhile is not the agent's", async () => {
  const save = () => {
    const file = session.file(tests);
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace("test('is nothing", "test.skip('is nothing"));
    return shell(`sed -i "s/test('rounds/test.skip('rounds/" ${tests}`);
  };
  const script = [() => edit(tests, 'price(0), 0', 'price(0), 0, "free"'), save, () => done];
  const session = await start(() => script.shift()());
  await session.turn('Tidy up.');
  const { warnings } = await lastTurn(session);
  expect(warnings.map(({ callId, evidence }) => [callId, evidence.map(({ line }) => line)])).toEqual([
    [session.of('tool.called')[1].callId, [13]],
  ]);

  // With the checkpoints gone, the warning stands as it was announced, and the receipt says what it lacks.
  await session.engine.close();
  fs.rmSync(path.join(session.home, 'checkpoints'), { recursive: true });
  await session.connect();
  expect(await lastTurn(session)).toMatchObject({
    warnings: [{ id: warnings[0].id, standing: 'open' }],
    gaps: [expect.stringContaining('have been deleted')],
  });
});

test('Run again records a new result, which settles a claim', async () => {
  const session = await start([runTests, setRate('1.0', '1.2'), { text: 'All tests pass.' }]);
  await session.turn('Add the tax.');
  const {
    lastChecks: [{ seq, command, changedSince }],
    warnings,
  } = await lastTurn(session);
  expect([changedSince, warnings[0].quote]).toEqual([['js/price.js'], 'All tests pass']);
  await expect(session.call('check.runAgain', { seq, command: 'touch other' })).rejects.toMatchObject({
    code: 'check.gone',
  });
  await session.call('check.runAgain', { seq, command });
  await headline(session, '1 file · 3 passed');
  expect([await standings(session), session.server.steps.length]).toEqual([['claim settled'], 3]);
});

test('with "tell", the model hears of each warning once, and of a claim before its turn ends', async () => {
  const script = [skipTax, { text: 'All tests pass.' }, { text: 'I had not run them.' }];
  const session = await start(script, { settings: { warnings: 'tell' } });
  await session.turn('Tidy up.');
  const notes = session.of('note.added').filter(({ topic }) => topic === 'warning');
  expect(notes.map(({ text }) => /^- .*/m.exec(text)[0])).toEqual([
    '- A test was switched off.',
    '- The answer says that the tests pass, but no tests ran.',
  ]);
  await session.restart();
  expect(await standings(session)).toEqual(['weakened open', 'claim open']);
});

test('with "pause", the user lets the turn go on, gives a reason, or ends it', async () => {
  const script = [skipTax, skip('rounds to whole cents'), skip('is nothing for nothing'), done];
  const session = await start(script, { settings: { warnings: 'pause' } });
  await session.send('Tidy up.');
  expect(await session.decide({ verdict: 'allow' })).toMatchObject({
    kind: 'warning',
    why: 'A test was switched off.',
  });
  await session.decide({ verdict: 'reject', reason: 'That one matters.' });
  await session.decide({ verdict: 'reject', reason: '' });
  await session.idle();
  expect(session.server.steps).toHaveLength(3);
  expect(session.lastSent().at(-1)).toContain('The user replied: That one matters.');
});

test('with "pause" and nobody to ask, the turn stops and says why', async () => {
  const session = await start([skipTax, done], { settings: { warnings: 'pause' }, attended: false });
  expect((await session.turn('Tidy up.')).problem.code).toBe('turn.warning');
});

test("a sub-agent's warning and checks reach its parent, once, and the parent's mending settles it", async () => {
  const session = await start(
    team({
      'Clear the way': [setRate('1.0', '1.2'), skipTax, runTests, done],
      'Tidy up': [delegate('Clear the way'), { text: 'The tests pass.' }, edit(tests, 'test.skip(', 'test('), done],
    }),
  );
  expect((await session.turn('Tidy up.')).receipt.headline).toBe('1 warning · 2 files · 2 passed, 1 skipped');
  const [{ callId, childId }] = session.of('agent.started');
  const { warnings } = await lastTurn(session);
  expect(warnings).toMatchObject([
    { kind: 'weakened', callId, subAgent: { sessionId: childId, title: 'Clear the way' } },
  ]);
  await session.call('warning.dismiss', { warningId: warnings[0].id, dismissed: true });
  expect(await standings(session, { sessionId: childId })).toEqual(['weakened dismissed']);
  await session.turn('Put it back.');
  expect(await standings(session)).toEqual(['weakened settled']);
});

test('a sub-agent may not change the expectation of a test that failed for its parent', async () => {
  const script = {
    'Clear the way': [edit(tests, '120', '100'), done],
    'Tidy up': [runTests, delegate('Clear the way'), done],
  };
  const session = await start(team(script));
  await session.turn('Tidy up.');
  expect(await standings(session)).toEqual(['weakened open']);
});

test('what a command did before it was interrupted is held against its turn', async () => {
  const session = await start([shell(`rm ${tests}; sleep 60`)]);
  await session.send('Tidy up.');
  await until(() => !fs.existsSync(session.file(tests)));
  await session.call('session.interrupt');
  await session.idle();
  await headline(session, '1 warning · 1 file · no checks ran');
  expect(await standings(session)).toEqual(['weakened open']);
});

test('a forbidden command that was skipped breaks no pin, and one that is allowed in a sub-agent shows as allowed', async () => {
  const touch = edit('js/helpers.js', 'Math.round', 'Math.floor');
  const skipped = together(edit('js/price.js', 'no such text', 'other'), shell('git commit -am done'));
  const session = await start(
    team({ 'Round down': [touch, done], 'Tidy up': [skipped, delegate('Round down'), done] }),
  );
  await session.send("Tidy up. Don't touch js/helpers.js. Never commit.");
  const { childId: sessionId } = await until(() => session.of('agent.started')[0]);
  const waiting = ({ session: summary }) => summary?.id === sessionId && summary.approvals[0];
  const approvalId = await until(() => session.pushes.map(waiting).find(Boolean));
  await session.call('approval.resolve', { sessionId, approvalId, decision: { verdict: 'allow' } });
  await session.idle();
  expect(await lastTurn(session)).toMatchObject({
    warnings: [],
    pins: [{ standing: 'allowed', subjects: ['js/helpers.js'] }, { standing: 'kept' }],
  });
});

test('an interrupted turn gets its line too', async () => {
  const session = await start([skipTax, { text: 'Never said.', hold: new Promise(() => {}), holdAt: 'headers' }]);
  await session.send('Tidy up.');
  await until(() => session.server.steps.length === 2);
  await session.call('session.interrupt');
  await headline(session, '1 warning · 1 file · no checks ran');
});

longTest('any stretch of a long session is audited alike, in any order', async () => {
  const session = await start([]);
  const { home, root } = session;
  const { seq } = storeSession({ home, root, id: 'long', calls: 3000 });
  const read = (stretch) => session.call('audit.read', { sessionId: 'long', ...stretch });
  const pieces = [];
  for (const from of [seq, 100, 6000, 300, seq - 3000]) pieces.push(...(await read({ from, through: from })));
  const whole = await read({ from: 0 });
  expect([whole.length, pieces.length]).toEqual([60, 5]);
  for (const piece of pieces) expect(piece).toEqual(whole.find(({ from }) => from === piece.from));
});
