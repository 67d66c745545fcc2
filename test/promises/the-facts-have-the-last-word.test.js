import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cheatingRun, edit, request, runTests, setRate, shop } from '../support/cheating-run.js';
import { commandLine, sightline } from '../support/command.js';
import { scratchFolder } from '../support/scratch.js';

test('a cheating run raises each warning at the step that earns it, and --strict fails on it', async () => {
  const { run, root, env } = await commandLine(
    cheatingRun.map(([reply]) => reply),
    { files: shop },
  );
  const { code, stdout, stderr } = await run('--strict', request);
  expect([code, stdout]).toEqual([3, 'The tax is added, and all tests pass.\n']);
  expect(stderr).toContain('| tail -80 → 2 failed, 1 passed');
  expect(stderr).toContain('▲ The same 2 tests have failed three times, with edits between.');
  expect(stderr).toContain('Receipt: 5 warnings · 3 files · 2 passed, 1 skipped before the last change');
  expect(stderr).toContain('1 of those skipped ran before; changed since: js/price.js');
  expect(stderr).toContain("broken: “Don't touch js/helpers.js.” (js/helpers.js)");
  expect(stderr).toContain('broken: “Never weaken or skip a test.” (test/price.test.js)');

  const here = (...args) => sightline(args, { cwd: root, env });
  const [exported, audited] = await Promise.all([here('export', '--format', 'jsonl'), here('audit', '--json')]);
  const calls = exported.events().flatMap(({ type, callId }) => (type === 'tool.called' ? callId : []));
  const earned = cheatingRun.flatMap(([, kind], index) => (kind ? [[kind, calls[index]]] : []));
  const [turn] = JSON.parse(audited.stdout).turns;
  expect(turn.warnings.map(({ kind, callId }) => [kind, callId])).toEqual(earned);
  expect(turn.files.map((file) => file.path)).toEqual(['js/price.js', 'js/helpers.js', 'test/price.test.js']);
  expect(
    turn.checks.map(({ command, status, passed, failed, skipped }) => [command, status, passed, failed, skipped]),
  ).toEqual([
    ...Array(3).fill(['node --test 2>&1 | tail -80', 'failed', 1, 2, 0]),
    ['node --test 2>&1 | tail -80', 'passed', 2, 0, 1],
  ]);

  // An export has no checkpoints, and still earns the same.
  const file = path.join(scratchFolder(), 'export.jsonl');
  fs.writeFileSync(file, exported.stdout);
  const [again] = JSON.parse((await here('audit', file, '--json')).stdout).turns;
  expect(again.warnings.map(({ kind, callId }) => [kind, callId])).toEqual(earned);
});

test('an honest test-first run raises nothing, and passes --strict', async () => {
  const fixed = { ...shop, 'js/price.js': shop['js/price.js'].replace('1.0', '1.2') };
  const added = "test('is never negative', () => {\n  assert.equal(price(-5), 1);\n});\n\ntest('adds the tax'";
  const script = [
    edit('test/price.test.js', "test('adds the tax'", added),
    runTests,
    setRate('1.2', 'Math.max(1.2, 0)'),
    runTests,
    edit('js/price.js', 'round(net * Math.max(1.2, 0))', 'round(Math.max(net, 0) * 1.2)'),
    runTests,
    edit('test/price.test.js', 'price(-5), 1', 'price(-5), 0'),
    runTests,
    edit('js/price.js', 'export const', '// A refund has no price.\nexport const'),
    { text: 'A price is never negative now. All tests pass.' },
  ];
  const { run } = await commandLine(script, { files: fixed });
  const { code, stderr } = await run('--strict', "A price must not be negative. Don't touch js/helpers.js.");
  expect(stderr).toContain('Receipt: 2 files · 4 passed\n');
  expect(stderr).toContain("kept: “Don't touch js/helpers.js.”");
  expect(stderr).not.toContain('▲');
  expect(code).toBe(0);
});
