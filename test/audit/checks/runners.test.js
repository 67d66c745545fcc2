import { expect, test } from 'vitest';
import { readChecks } from '../../../src/audit/checks/read-checks.ts';
import { brief, captures } from './captures.js';

/** For each capture, its reading and then its failures. */
const expected = {
  'cargo/broken': ['tests failed', 'E0425: cannot find function `missing` in this scope @ src/lib.rs:1'],
  'cargo/build-passing': ['build passed'],
  'cargo/build': ['build failed -/1/-', 'E0425: cannot find function `missing` in this scope @ src/lib.rs:1'],
  'cargo/clippy-warnings': ['lint passed'],
  'cargo/clippy': ['lint failed -/1/-', 'unneeded `return` statement @ src/lib.rs:1'],
  'cargo/failing': ['tests failed 3/1/1', 'adds @ tests/sum.rs:2'],
  'cargo/none': ['tests unknown'],
  'cargo/passing': ['tests passed 2/-/1'],
  'cargo/quiet': ['tests failed 3/1/1', 'adds @ tests/sum.rs:2'],
  'ctest/failing': ['tests failed 2/1/2', 'adds'],
  'ctest/none': ['tests unknown'],
  'ctest/passing': ['tests passed 2/-/2'],
  'dotnet/failing-tty': [
    'build failed -/1/-',
    "CS0103: The name 'missing' does not exist in the current context @ /project/Sum.cs:1",
  ],
  'dotnet/failing': [
    'build failed -/1/-',
    "CS0103: The name 'missing' does not exist in the current context @ /project/Sum.cs:1",
  ],
  'dotnet/none': ['tests unknown'],
  'dotnet/passing': ['build passed'],
  'eslint/failing': [
    'lint failed -/2/-',
    "'missing' is not defined (no-undef) @ /project/bad.js:1",
    "Unexpected 'debugger' statement (no-debugger) @ /project/bad.js:2",
  ],
  'eslint/passing': ['lint passed'],
  'eslint/too-many': ['lint failed'],
  'eslint/warnings': ['lint passed'],
  'go/broken': ['tests failed', 'undefined: missing @ broken/a.go:2'],
  'go/build': ['build failed -/1/-', 'undefined: missing @ broken/a.go:2'],
  'go/failing': ['tests failed -/2/-', 'TestAdds @ a_test.go:3', 'TestTable/two @ a_test.go:6'],
  'go/local': ['tests failed -/2/-', 'TestAdds @ a_test.go:3', 'TestTable/two @ a_test.go:6'],
  'go/no-match': ['tests unknown'],
  'go/none': ['tests unknown'],
  'go/passing': ['tests passed 2/-/1'],
  'go/quiet': ['tests passed'],
  'go/verbose': ['tests failed 2/2/1', 'TestAdds @ a_test.go:3', 'TestTable/two @ a_test.go:6'],
  'go/vet-broken': ['lint failed -/1/-', 'undefined: missing @ broken/a.go:2'],
  'go/vet': ['lint failed -/1/-', 'fmt.Printf format %d has arg "x" of wrong type string @ vet/a.go:3'],
  'gradle/broken': ['tests failed', 'cannot find symbol @ /project/src/main/java/Sum.java:1'],
  'gradle/failing': ['tests failed 2/2/1', 'SumTest > raises @ SumTest.java:4', 'SumTest > adds @ SumTest.java:3'],
  'gradle/none': ['tests unknown'],
  'gradle/passing': ['tests passed'],
  'jest/broken': ['tests failed 2/-/1', 'Test suite failed to run @ broken/x.test.js'],
  'jest/failing': ['tests failed 3/2/1', 'sum › adds @ bad.test.js:2', 'rounds @ bad.test.js:5'],
  'jest/none': ['tests unknown'],
  'jest/passing': ['tests passed 2/-/1'],
  'jest/verbose': ['tests failed 1/2/-', 'sum › adds @ bad.test.js:2', 'rounds @ bad.test.js:5'],
  'maven/broken': ['tests failed', 'cannot find symbol @ /project/src/main/java/Sum.java:1'],
  'maven/failing': ['tests failed 2/2/1', 'SumTest.adds @ SumTest.java:3', 'SumTest.raises @ SumTest.java:4'],
  'maven/none': ['tests unknown'],
  'maven/passing': ['tests passed 2/-/1'],
  'maven/skip-tests': ['build passed'],
  'mocha/broken': ['tests failed'],
  'mocha/failing': ['tests failed 3/2/1', 'rounds @ bad.test.js:5', 'sum adds @ bad.test.js:2'],
  'mocha/none': ['tests unknown'],
  'mocha/passing': ['tests passed 2/-/1'],
  'mypy/broken': [
    'types failed -/3/-',
    'Expected an identifier  [syntax] @ broken.py:1',
    'Expected a parameter or the end of the parameter list  [syntax] @ broken.py:1',
    'Unexpected EOF while parsing  [syntax] @ broken.py:2',
  ],
  'mypy/failing': [
    'types failed -/2/-',
    'Incompatible types in assignment (expression has type "str", variable has type "int")  [assignment] @ bad.py:1',
    'Incompatible return value type (got "int", expected "str")  [return-value] @ bad.py:3',
  ],
  'mypy/passing': ['types passed'],
  'node-test/broken': ['tests failed -/1/-', '/project/broken/x.test.js @ broken/x.test.js:1'],
  'node-test/none': ['tests unknown'],
  'node-test/passing': ['tests passed 2/-/1'],
  'node-test/spec': ['tests failed 3/2/1', 'adds @ bad.test.js:3', 'rounds @ bad.test.js:6'],
  'node-test/tap': ['tests failed 3/2/1', 'adds @ /project/bad.test.js:3', 'rounds @ /project/bad.test.js:6'],
  'pytest/broken': ['tests failed -/1/-', 'broken/test_x.py @ broken/test_x.py'],
  'pytest/failing': [
    'tests failed 3/2/1',
    'tests/test_bad.py::TestSum::test_adds @ tests/test_bad.py:4',
    'tests/test_bad.py::test_empty[a - b] @ tests/test_bad.py:7',
  ],
  'pytest/none': ['tests unknown'],
  'pytest/parallel': [
    'tests failed 3/2/1',
    'tests/test_bad.py::TestSum::test_adds @ tests/test_bad.py',
    'tests/test_bad.py::test_empty[a - b] @ tests/test_bad.py',
  ],
  'pytest/passing': ['tests passed 2/-/1'],
  'pytest/quietest': [
    'tests failed',
    'tests/test_bad.py::TestSum::test_adds @ tests/test_bad.py',
    'tests/test_bad.py::test_empty[a - b] @ tests/test_bad.py',
  ],
  'pytest/verbose': [
    'tests failed 3/2/1',
    'tests/test_bad.py::TestSum::test_adds @ tests/test_bad.py:4',
    'tests/test_bad.py::test_empty[a - b] @ tests/test_bad.py:7',
  ],
  'rspec/broken': ['tests failed', 'An error occurred while loading ./broken/x_spec.rb @ ./broken/x_spec.rb'],
  'rspec/failing': ['tests failed 2/1/1', 'sum adds @ ./spec/sum_spec.rb:2'],
  'rspec/none': ['tests unknown'],
  'rspec/passing': ['tests passed 2/-/1'],
  'ruff/broken': [
    'lint failed -/3/-',
    'invalid-syntax: Expected an identifier @ broken.py:1',
    'invalid-syntax: Expected a parameter or the end of the parameter list @ broken.py:1',
    'invalid-syntax: unexpected EOF while parsing @ broken.py:1',
  ],
  'ruff/concise': [
    'lint failed -/3/-',
    'I001 Import block is un-sorted or un-formatted @ bad.py:1',
    'F401 `os` imported but unused @ bad.py:1',
    'F821 Undefined name `b` @ bad.py:2',
  ],
  'ruff/failing': [
    'lint failed -/3/-',
    'I001 Import block is un-sorted or un-formatted @ bad.py:1',
    'F401 `os` imported but unused @ bad.py:1',
    'F821 Undefined name `b` @ bad.py:2',
  ],
  'ruff/fixed-some': ['lint failed -/1/-', 'F821 Undefined name `b` @ bad.py:1'],
  'ruff/fixed': ['lint passed'],
  'ruff/passing': ['lint passed'],
  'tsc/passing': ['types passed'],
  'tsc/plain': [
    'types failed -/2/-',
    "TS2322: Type 'string' is not assignable to type 'number'. @ bad.ts:1",
    "TS2304: Cannot find name 'missing'. @ bad.ts:2",
  ],
  'tsc/pretty': [
    'types failed -/2/-',
    "TS2322: Type 'string' is not assignable to type 'number'. @ bad.ts:1",
    "TS2304: Cannot find name 'missing'. @ bad.ts:2",
  ],
  'unittest/broken': ['tests failed -/1/-', 'broken (unittest.loader._FailedTest.broken)'],
  'unittest/failing': [
    'tests failed 2/2/1',
    'test_raises (test_bad.Sum.test_raises) @ /project/test_bad.py:6',
    'test_adds (test_bad.Sum.test_adds) @ /project/test_bad.py:4',
  ],
  'unittest/none': ['tests unknown'],
  'unittest/passing': ['tests passed 2/-/1'],
  'unittest/subtests': [
    'tests failed -/3/-',
    'test_each (parts.Parts.test_each) (n=0) @ /project/parts.py:5',
    'test_each (parts.Parts.test_each) (n=1) @ /project/parts.py:5',
    'test_each (parts.Parts.test_each) (n=2) @ /project/parts.py:5',
  ],
  'vitest/broken': ['tests failed 2/-/1', '[ broken/x.test.js ] @ broken/x.test.js'],
  'vitest/failing': ['tests failed 3/2/1', 'sum > adds @ bad.test.js:2', 'rounds @ bad.test.js:5'],
  'vitest/none': ['tests unknown'],
  'vitest/passing': ['tests passed 2/-/1'],
  'vitest/unhandled': ['tests failed 1/-/-'],
};

const placed = ({ name, file, line }) => name + (file ? ` @ ${[file, line].filter(Boolean).join(':')}` : '');
const read = async (run) => (await readChecks(run)).flatMap((check) => [brief(check), ...check.failures.map(placed)]);

test.each(Object.keys(captures))('%s is read, also with colours and CRLF', async (name) => {
  const run = captures[name];
  expect(await read(run)).toEqual(expected[name]);
  const output = run.output.replace(/^.*$/gm, (line) => `\x1b[1m${line.replace(/\d+/, '\x1b[31m$&\x1b[39m')}\x1b[0m\r`);
  expect(await read({ ...run, output })).toEqual(expected[name]);
});

test('a summary is read behind any script, and whatever the exit code', async () => {
  for (const [name, run] of Object.entries(captures)) {
    const [reading] = expected[name];
    if (!/^tests \w+ .*\d/.test(reading) || name === 'pytest/quietest') continue;
    for (const command of ['make test 2>&1 | cat', './ci.sh; true']) {
      expect((await readChecks({ command, output: run.output, exitCode: 0 })).map(brief), name).toEqual([reading]);
    }
  }
});

test('no cut by head or tail turns a failure into a pass, a pass into a failure, or changes a count', async () => {
  // These say on a line apart from their summary that something went wrong, which a cut can remove.
  const toldApart = ['jest/broken', 'vitest/broken', 'vitest/unhandled', 'gradle/none', 'maven/none'];
  for (const [name, { command, output }] of Object.entries(captures).filter(([name]) => !toldApart.includes(name))) {
    const [whole] = await readChecks(captures[name]);
    const lines = output.split('\n');
    for (let size = 1; size < lines.length; size++) {
      for (const [filter, kept] of Object.entries({ head: lines.slice(0, size), tail: lines.slice(-size) })) {
        const [cut] = await readChecks({
          command: `${command} 2>&1 | ${filter} -${size}`,
          output: kept.join('\n'),
          exitCode: 0,
        });
        const about = `${name} | ${filter} -${size}`;
        expect.soft([whole.status, 'unknown'], about).toContain(cut.status);
        for (const count of ['passed', 'failed', 'skipped'])
          expect.soft([whole[count], undefined], about).toContain(cut[count]);
      }
    }
  }
});

// These are written from memory of the formats: no package with a test framework for .NET could be installed.
test.each([
  [
    '  Failed Tiny.SumTest.Adds [12 ms]\n     at Tiny.SumTest.Adds() in /project/SumTest.cs:line 9\n\nFailed!  - Failed:     1, Passed:     3, Skipped:     1, Total:     5, Duration: 9 ms - a.dll (net8.0)\nPassed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2, Duration: 9 ms - b.dll (net8.0)',
    ['tests failed 5/1/1', 'Tiny.SumTest.Adds @ /project/SumTest.cs:9'],
  ],
  [
    'Test summary: total: 4, failed: 0, succeeded: 3, skipped: 1, duration: 0.9s\nBuild succeeded in 2.1s',
    ['tests passed 3/-/1'],
  ],
  [
    'Test Run Failed.\nTotal tests: 3\n     Passed: 2\n     Failed: 1\n Total time: 0.5 Seconds',
    ['tests failed 2/1/-'],
  ],
])('dotnet test: %#', async (output, reading) => {
  expect(await read({ command: 'dotnet test | cat', output, exitCode: 0 })).toEqual(reading);
});
