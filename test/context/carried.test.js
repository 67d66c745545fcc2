import { expect, test } from 'vitest';
import { worthKeeping } from '../../src/context/worth-keeping.ts';
import { call, startSession } from '../support/engine.js';
import { longTest } from '../support/length.js';
import { smallWindow, summaryText, wholeText } from '../support/long-session.js';

const ok = { text: 'Ok.' };

longTest('a prune keeps how the tests went, and a compaction the to-do list and what still runs', async () => {
  const todos = [
    { text: 'Find the fault', status: 'done' },
    { text: 'Mend <it>', status: 'active' },
  ];
  const files = Object.fromEntries(
    Array.from({ length: 14 }, (_, n) => [n, `Line of file ${n}, padded.\n`.repeat(150)]),
  );
  const tests =
    'seq 1 300; echo FAILED test_a.py::test_sum; echo "== 1 failed, 7 passed in 0.1s =="; seq 1 300; exit 1';
  const script = [
    call('todo', { todos }),
    call('shell', { command: 'seq 1 300; sleep 600', wait_seconds: 1 }),
    call('shell', { command: tests }),
    ...Object.keys(files).map((path) => call('read', { path })),
  ];
  const session = await startSession([...script, ok, ok, ok], {
    ...smallWindow({ text: summaryText('Mend.') }),
    files,
  });
  await session.turn('Mend it');
  const [{ terminalId: id }] = session.of('terminal.opened');
  expect(session.of('context.pruned').length).toBeGreaterThan(1);
  const [, server, run] = session.lastSent('tool');
  expect(run).toMatch(/^\[Cleared.*exit 1.*\]\nFAILED test_a.py::test_sum\n1 failed, 7 passed in 0.1s$/);
  expect(server).toContain(`Still running, id ${id}`);

  const opening = async () => {
    await session.call('session.compact', {});
    await session.turn('Go on');
    return wholeText(session.server.steps.at(-1));
  };
  const first = await opening();
  expect(first).toContain('- [done] Find the fault\n- [active] Mend <it>\n');
  expect(first).toContain(`- id ${id}: seq 1 300; sleep 600\n`);
  expect(first).not.toContain('test_sum');
  await session.restart();
  const second = await opening();
  expect(second).toContain('- [active] Mend <it>');
  expect(second).not.toContain('were still running');
  expect(second).toMatch(/no longer running:\n.*sleep 600/);
});

const kept = (text, name = 'shell') => worthKeeping({ name, result: { text } });

test.each([
  '--- FAIL: TestSum (0.00s)\nok  \texample.com/b\t(cached)\nFAIL\texample.com/a\t0.003s',
  'test sum::adds ... FAILED\ntest result: FAILED. 3 passed; 1 failed; 0 ignored',
  '● sum › adds\nTests:       1 failed, 3 passed, 4 total',
  '12 passing (8ms)\n1 failing',
  'not ok 2 - adds\n# pass 3\n# fail 1',
  'FAIL: test_sum (a.T.test_sum)\nRan 4 tests in 0.001s\nFAILED (failures=1)',
  '[ERROR] a.SumTest.adds -- Time elapsed: 0.01 s <<< FAILURE!\n[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0',
  'SumTest > adds() FAILED\n4 tests completed, 1 failed',
  '2 - sum (Failed)\n75% tests passed, 1 tests failed out of 4',
  'rspec ./spec/sum_spec.rb:4 # adds\n4 examples, 1 failure',
])('%j is kept', (result) => {
  expect(kept(`Compiling 3 files\n${result.replaceAll('\n', '\n    at a.js:1\n  ')}\n[exit 1]`)).toBe(result);
});

test('what is kept is short, failed packages stay, and other tools keep nothing', () => {
  const text = `${Array.from({ length: 99 }, (_, n) => `--- FAIL: Test${n}\n`).join('')}FAIL\ta\t1s\n${'ok  \tb\t1s\n'.repeat(99)}`;
  expect(kept(text).split('\n')).toHaveLength(12);
  expect(kept(text)).toContain('FAIL\ta');
  expect(kept(text, 'read')).toBe('');
});

test('an output is cut once, and reading its copy gives all of it', async () => {
  const command = 'seq 1 3000; seq -s, 10000 13000; seq 20000 23000';
  const readOn = ({ messages }) => {
    const [path] = wholeText({ messages }).match(/\/\S+\/outputs\/\S+\w/);
    return call('read', { path, offset: Number(messages.at(-1).text.match(/offset (\d+)/)?.[1] ?? 3001), limit: 1 });
  };
  const script = [call('shell', { command }), readOn, readOn, readOn, ok];
  const session = await startSession(script, smallWindow({ text: summaryText('Count.') }));
  await session.turn('Count');
  const [run, ...reads] = session.of('tool.finished').map(({ output }) => output);
  expect(run.match(/left out|outputs/g)).toEqual(['left out', 'outputs']);
  expect(run).toMatch(/^1\n2\n.*23000\n\[exit 0\]$/s);
  for (const output of [run, ...reads]) expect(output.length).toBeLessThanOrEqual(8960);
  const line = reads.map((output) => /^\d+\t(.*)\n\[Lines/.exec(output)[1]).join('');
  expect(line).toBe(Array.from({ length: 3001 }, (_, n) => 10_000 + n).join());
});
