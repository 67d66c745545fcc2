import { expect, test } from 'vitest';
import { summariseWithoutModel } from '../../src/context/summariser.ts';
import { call, startSession, until } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { summaryText, wholeText } from '../support/long-session.js';
import { writeFiles } from '../support/scratch.js';

const ok = () => ({ text: 'Ok.' });

longTest('what the user has done to the summary and the pins outlives a rewind, its undoing and a fork', async () => {
  const session = await startSession(ok, { server: { summary: { text: summaryText('Work.') } } });
  const read = async (sessionId = session.id) => {
    const { pins, revisions } = await session.call('summary.read', { sessionId });
    return {
      pins: Object.fromEntries(pins.map(({ text, rules }) => [text, rules])),
      edits: revisions.filter(({ author }) => author === 'user').map(({ text, at, own }) => ({ text, at, own })),
    };
  };
  await session.turn("Don't touch db/. Never push. Never use tabs.");
  await session.call('pin.enforce', { text: 'Never push.', rules: ['shell(git push *)'] });
  await session.call('session.compact');
  await session.turn('Always lint. Avoid classes.');
  const { seq } = session.of('user.message').at(-1);
  await session.call('summary.update');
  for (const goal of ['Use Redis.', 'Use SQLite.']) await session.call('summary.edit', { text: summaryText(goal) });
  await session.call('pin.enforce', { text: "Don't touch db/.", rules: ['edit(db/**)'] });
  await session.call('pin.enforce', { text: 'Never push.', rules: [] });
  await session.call('pin.add', { text: 'The port is 4010' });
  for (const text of ['Never use tabs.', 'Avoid classes.']) await session.call('pin.remove', { text });
  const before = await read();
  expect(before.edits.map(({ own }) => own)).toEqual([['Use Redis.'], ['Use SQLite.']]);
  const pins = { "Don't touch db/.": ['edit(db/**)'], 'Never push.': [], 'The port is 4010': [] };

  const fork = await session.call('session.fork', { seq });
  expect(await read(fork.session.id)).toEqual({ ...before, pins });
  const rewind = () => session.call('rewind.apply', { seq, what: 'conversation' });
  const rewound = await rewind();
  expect(await read()).toEqual({ ...before, pins });
  await session.call('rewind.undo', { seq: rewound.seq });
  expect(await read()).toEqual(before);

  await rewind();
  await session.restart();
  await session.turn('Always lint. Avoid classes.');
  expect(await read()).toEqual(before);
  const sent = wholeText(session.server.steps.at(-1));
  expect(sent).toContain('Use SQLite.');
  expect(sent).not.toContain('<pin>Never use tabs.');
});

test("a summariser that hangs is cancelled, and one that fails or rewrites keeps the user's lines", async () => {
  const summaries = [{ text: 'Late.', hold: new Promise(() => {}) }, ok(), ok(), { text: summaryText('Go.') }];
  const session = await startSession(ok, { server: { summary: () => summaries.shift() } });
  const revise = () => session.call('summary.update').then(() => session.call('summary.read'));
  await session.turn('Start');
  const compacting = session.call('session.compact');
  await until(() => summaries.length === 3);
  await session.call('summary.cancel');
  await compacting;
  expect(await session.call('summary.read')).toMatchObject({ updating: false, revisions: [] });

  const text = `Staging is shared.\n\n${summaryText('Work.', '\n\n## Pins\n- Tabs').replace('- Go on', '- Ask Ann')}`;
  await session.call('summary.edit', { text });
  const fallback = (await revise()).revisions.at(-1);
  expect(fallback.author).toBe('code');
  expect(fallback.text).toMatch(/^Staging is shared\.\n\n## Goal.*## Next steps\n- Ask Ann\n.*## Pins\n- Tabs$/s);
  expect((await revise()).revisions.at(-1).text).toBe(`Staging is shared.\n\n${summaryText('Go.')}`);
});

test("a summary over its bound gives up the model's lines, and none of the user's", () => {
  const own = [`- ${'Mine. '.repeat(100)}.`, '- Also mine'];
  const previous = summaryText('Work.').replace(
    '- Under way',
    `${own.join('\n')}\n${'- Done: more\n'.repeat(99)}- Last`,
  );
  const { text } = summariseWithoutModel({ previous, own, entries: [], limit: 400 });
  expect(text).toContain(own.join('\n'));
  expect(text.length).toBeLessThan(1200);
});

longTest('an enforced pin says what gets past its rules, for as long as it does', async () => {
  const script = [call('shell', { command: 'sleep 600', wait_seconds: 0 }), ok];
  const session = await startSession(script, { files: { 'app/migrations/1.sql': '' } });
  const text = "Don't touch migrations/.";
  const card = async () => (await session.call('summary.read')).pins[0];
  await session.turn(text);
  const { suggestedRules } = await card();
  expect(suggestedRules).toEqual(['edit(app/migrations/**)']);

  await session.call('pin.enforce', { text, rules: suggestedRules });
  const [{ terminalId }] = session.of('terminal.opened');
  expect((await card()).gaps).toEqual([
    { text: expect.stringContaining('“sleep 600” was already running'), terminalId },
  ]);
  await session.call('terminal.stop', { terminalId });
  session.server.add(...script);
  await session.turn('Again');
  expect((await card()).gaps).toEqual([]);

  await session.call('pin.enforce', { text, rules: ['edit(db/**)'] });
  expect((await card()).gaps).toEqual([
    { text: expect.stringMatching(/^Nothing matches edit\(db.*a script can create/) },
  ]);
  writeFiles(session.root, { 'db/1.sql': '' });
  expect((await card()).gaps).toMatchObject([{ terminalId: session.of('terminal.opened')[1].terminalId }]);
});
