import { expect, test } from 'vitest';
import { InsightsFold, insightEventTypes, malformedOutcome } from '../../../src/protocol/views/insights.ts';

const origin = { provider: 'openai', model: 'gpt-5.5', wire: 'responses', host: 'api.example.com' };
const usage = { input: 10, cacheRead: 80, cacheWrite: 10, output: 5, cost: 0.25 };
const say = (text, source = 'text') => ({ type: 'commentary', text, source });
const think = { type: 'reasoning', text: '' };
const call = { type: 'call', callId: 'c', name: 'read', input: '{}' };
const turn = [{ type: 'turn.started' }, { type: 'user.message' }];
const replied = (parts, extra) => ({ type: 'model.replied', origin, usage, parts, ...extra });
const called = (source, text = 'Looking', repairs) => ({ type: 'tool.called', narration: { source, text }, repairs });
const finished = (tool = 'read', status = 'ok', outcome = '') => ({ type: 'tool.finished', tool, status, outcome });

function rowsOf(events) {
  const fold = new InsightsFold();
  for (const event of events) if (insightEventTypes.includes(event.type)) fold.add({ sessionId: 'one', ...event });
  return fold.rows();
}

test('the strict rate counts only calls that directly follow text, with results in the sequence', () => {
  // user text CALL call result result · call result · text thinking CALL result · call text result · call
  const [row] = rowsOf([
    ...turn,
    replied([say('Two files.'), call, call]),
    finished(),
    finished(),
    replied([say(' \n'), call]),
    finished(),
    replied([say('Now this.'), think, call]),
    finished(),
    replied([call, say('Said after the call.')]),
    finished(),
    replied([call]),
  ]);
  expect(row).toMatchObject({ calls: 6, callsAfterText: 1, callsAfterTextOrThinking: 2 });
  expect(row.rates).toMatchObject({ strictText: 1 / 6, strictTextOrThinking: 2 / 6 });
});

test("one turn's answer does not narrate the next turn's first call", () => {
  const [row] = rowsOf([...turn, replied([{ type: 'answer', text: 'Hello.' }]), ...turn, replied([call])]);
  expect(row).toMatchObject({ callsAfterText: 0, turnsWithCalls: 1, turnsThatSpokeFirst: 0 });
});

test('a turn spoke first only if its text came before its first call', () => {
  const [row] = rowsOf([
    ...[...turn, replied([say('First.', 'channel'), think, call]), finished(), replied([say('More.'), call])],
    ...[...turn, replied([think, call]), finished(), replied([say('Late.'), call])],
  ]);
  expect(row).toMatchObject({ turnsWithCalls: 2, turnsThatSpokeFirst: 1, rates: { spokeFirst: 0.5 } });
});

test('a sentence over several calls counts once, and a derived one not at all', () => {
  const [row] = rowsOf([
    ...[replied([say('Looking'), call, call, call]), called('text'), called('text'), called('text')],
    ...[replied([say('Looking'), call]), called('text')],
    ...[replied([call, call, call, call]), called('intent'), called('intent'), called('derived'), called('derived')],
  ]);
  expect(row).toMatchObject({ bySource: { channel: 0, text: 4, intent: 2, derived: 2 }, sentences: 4 });
  expect(row.rates.callsPerSentence).toBe(2);
});

test('edits that the user stopped are not failures of the model', () => {
  const [row] = rowsOf([
    replied([call, call, call, call, call]),
    called('intent', 'Editing', ['read Edit as edit']),
    finished('edit'),
    finished('apply_patch', 'error', 'no match'),
    finished('write', 'rejected'),
    finished('shell', 'error', 'exit 1'),
    finished('nonsense', 'error', malformedOutcome),
  ]);
  expect(row).toMatchObject({ edits: 2, editFailures: 1, malformedCalls: 1, repairedCalls: 1 });
});

test('the same model on two hosts has two rows, however their sessions interleave', () => {
  const elsewhere = { sessionId: 'two', origin: { ...origin, host: 'gateway.example.com' } };
  const rows = rowsOf([
    replied([say('Looking'), call, call]),
    replied([call], elsewhere),
    called('text'),
    { ...called('derived'), sessionId: 'two' },
  ]);
  expect(rows).toMatchObject([
    { model: 'openai/gpt-5.5', host: 'api.example.com', bySource: { text: 1, derived: 0 } },
    { model: 'openai/gpt-5.5', host: 'gateway.example.com', bySource: { text: 0, derived: 1 } },
  ]);
});

test('side requests add to tokens and cost, and a rate of nothing is null', () => {
  const [row] = rowsOf([replied([]), { type: 'model.consulted', origin, usage }]);
  expect(row).toMatchObject({ requests: 2, usage: { input: 20, output: 10, cost: 0.5 } });
  expect(row.rates).toMatchObject({ cacheHit: 0.8, strictText: null, callsPerSentence: null });
});

test('a warning counts under the model that wrote the latest reply, and not under the one that watches', () => {
  const other = (model) => ({ origin: { ...origin, model } });
  const consulted = (purpose) => ({ type: 'model.consulted', purpose, usage, ...other('watcher') });
  const raised = (kind) => ({ type: 'warning.raised', kind });
  const [first, fallback, watcher] = rowsOf([
    raised('pin'),
    ...turn,
    replied([call, call]),
    raised('weakened'),
    consulted('watch'),
    raised('drift'),
    raised('weakened'),
    replied([call], other('fallback')),
    consulted('title'),
    consulted('watch'),
    raised('claim'),
  ]);
  const none = { pin: 0, weakened: 0, stuck: 0, silenced: 0, claim: 0, drift: 0 };
  expect(first.warnings).toEqual({ ...none, weakened: 2, drift: 1 });
  expect(fallback.warnings).toEqual({ ...none, claim: 1 });
  expect(watcher).toMatchObject({ warnings: none, requests: 3, watching: { requests: 2, usage: { cost: 0.5 } } });
});
