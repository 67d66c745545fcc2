import { expect, test } from 'vitest';
import { fitCourse, stopWidths, trendOf } from '../../src/protocol/views/course.ts';
import { placeAudits } from '../../src/protocol/views/transcript-audit.ts';

const mark = (kind, index) => ({ callId: `c${index}`, seq: 10 * index + 1, kind, text: `Call ${index}` });
const warning = (id, fields) => ({ id, text: id, standing: 'open', evidence: [], ...fields });
const turnOf = (kinds, fields) => ({ course: kinds.map(mark), earlierCalls: 0, checks: [], warnings: [], ...fields });
const run = (failed, fields) => ({
  kind: 'tests',
  command: 'npm test',
  status: failed ? 'failed' : 'passed',
  failed,
  ...fields,
});

test('a warning’s mark follows its call, or else its step', () => {
  const warnings = [
    warning('early', { callId: 'dropped', step: 0 }),
    warning('stuck', { callId: 'c1', step: 10, standing: 'settled' }),
    warning('claim', { step: 30 }),
  ];
  const checks = [run(2, { callId: 'c1', passed: 41 })];
  const { stops } = fitCourse(turnOf(['look', 'failed', 'change'], { warnings, checks }), 500);
  expect(stops.map(({ name }) => name)).toEqual([
    'Warning: early',
    'Call 0',
    'Tests: 2 failed, 41 passed. Call 1',
    'Settled: stuck',
    'Change: Call 2',
    'Warning: claim',
  ]);
});

test.each([
  [600, 10, 7],
  [100, 3, 357],
])('500 calls fit in %i pixels, with every call counted and the warning kept', (width, failures, leftOut) => {
  const kinds = Array.from({ length: 500 }, (_, index) => (index % 50 === 49 ? 'failed' : 'look'));
  const turn = turnOf(kinds, { earlierCalls: 7, warnings: [warning('first', { callId: 'c49', step: 490 })] });
  const fitted = fitCourse(turn, width);
  expect(fitted.stops.reduce((sum, { kind }) => sum + stopWidths[kind], 0)).toBeLessThanOrEqual(width);
  expect(fitted.stops.reduce((sum, { calls }) => sum + calls, fitted.leftOut)).toBe(507);
  expect(fitted.stops.map(({ id }) => id)).toContain('first');
  expect([fitted.stops.filter(({ kind }) => kind === 'failed').length, fitted.leftOut]).toEqual([failures, leftOut]);
});

test.each([
  [[], '1 call'],
  [[run(0, { passed: 41 }), run(0, { passed: 42 })], 'Tests: 42 passed'],
  [[run(2), run(2), run(9, { baseline: true }), run(5, { command: 'pytest' }), run(0)], 'Tests failing: 2, 2, then 0'],
  [[run(2), run(0, { skipped: 2 }), run(0, { kind: 'lint' })], 'Tests failing: 2, then 0 with 2 skipped'],
  [[run(2), run(undefined, { status: 'unknown' })], 'Tests failing: 2, then unknown'],
  [[7, 6, 5, 4, 3, 2, 1].map((errors) => run(errors, { kind: 'types' })), 'Types errors: …, 6, 5, 4, 3, 2, then 1'],
])('the line beside the strip compares runs of one command: %#', (checks, line) => {
  expect(trendOf(turnOf(['look'], { checks }))).toBe(line);
});

test('every warning of the loaded steps gets a row, and a receipt stands where its turn ended', () => {
  const rows = [
    { kind: 'user', key: '10' },
    { kind: 'narration', key: '12', step: 11, calls: [{ called: { callId: 'a' } }] },
    { kind: 'answer', key: '15.0', text: 'All tests pass.' },
    { kind: 'answer', key: '15.1', text: 'Bye.' },
    { kind: 'check', key: '17' },
  ];
  const events = [{ seq: 10 }, { seq: 17 }];
  const warnings = [
    warning('unloaded', { callId: 'z', step: 5 }),
    warning('call', { callId: 'a', step: 11 }),
    warning('rowless', { callId: 'b', step: 11 }),
    warning('claim', { step: 15, quote: 'tests pass' }),
  ];
  const turn = { from: 2, through: 16, worked: true, outcome: 'completed', warnings };
  const placed = placeAudits([turn], rows, events);
  expect([...placed.warnings].map(([key, under]) => `${key}: ${under.map(({ id }) => id)}`)).toEqual([
    '12: call,rowless',
    '15.0: claim',
  ]);
  expect([...placed.receipts.keys()]).toEqual(['15.1']);
  expect(placeAudits([turn], rows.slice(0, 2), [{ seq: 10 }, { seq: 13 }]).receipts.size).toBe(0);
});
