import { expect, test } from 'vitest';
import { describeWeakenings } from '../../../src/audit/test-changes/wording.ts';

test.each([
  ['skipped', [true, true], 'Both failing tests were switched off.'],
  ['expectation', [true], 'A failing test had its expectation changed.'],
  ['deleted', [false, false, false], '3 tests were deleted.'],
  ['stripped', [true, false], '2 tests had assertions taken out, 1 of them failing.'],
])('%s, of tests failing %j', (how, failing, sentence) => {
  expect(describeWeakenings(failing.map((wasFailing) => ({ how, wasFailing })))).toBe(sentence);
});
