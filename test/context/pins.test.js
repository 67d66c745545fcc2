import { expect, test } from 'vitest';
import { constraintsIn, pinsIn } from '../../src/context/constraints.ts';

test.each([
  ["Fix the sender. Don't touch anything in migrations/.", ["Don't touch anything in migrations/."]],
  ['Don’t edit config.prod.json. Then run it.', ['Don’t edit config.prod.json.']],
  ['Rules:\r\n- never push\r\n- keep the API stable\r\nThanks', ['Rules:\r\n- never push\r\n- keep the API stable']],
  ['Do not change the names of\nthe exported functions.', ['Do not change the names of\nthe exported functions.']],
  ['Never edit these:\n- a.ts\n- b.ts\n\nNow fix it.', ['Never edit these:\n- a.ts\n- b.ts']],
  ['Can you fix it without touching the tests?', ['Can you fix it without touching the tests?']],
  ['Bitte die Tests nicht ändern.', ['Bitte die Tests nicht ändern.']],
  ['テストは変更しないでください。', ['テストは変更しないでください。']],
  ["I don't know why it fails. Never mind the warning.", []],
  ['Why does it always fail?', []],
  ['It fails with:\n```\nError: value must be a string\n```\n> you must log in', []],
  ['Add a retry to the sender.', []],
  ['Keep going.', []],
  ['To do:\n1. add a retry\n2. never log the token', ['never log the token']],
])('constraints in %j', (text, expected) => {
  expect(constraintsIn(text)).toEqual(expected);
});

test('a constraint is found after a long pasted log', () => {
  const log = 'the build of this target failed\n'.repeat(20_000) + '\n'.repeat(100_000);
  expect(constraintsIn(`${log}Never skip the tests.`)).toEqual(['Never skip the tests.']);
});

test('a constraint in a comment on a diff keeps its file, its line and its code', () => {
  const comment = (place, code) => `${place}\n> ${code}\n\nDon't remove this line`;
  const pins = pinsIn(`${comment('src/a.ts:12', 'lock(`a b`);')}\n\n${comment('b c.ts:3-4', '- x')}`);
  expect(pins).toEqual([
    "src/a.ts:12\n> lock(`a b`);\nDon't remove this line",
    "b c.ts:3-4\n> - x\nDon't remove this line",
  ]);
});
