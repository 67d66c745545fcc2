import { describe, expect, test } from 'vitest';
import { weakenedTests } from '../../../src/audit/test-changes/weakened-tests.ts';
import { samples } from './samples.js';

/** What is found after replacing `from` with `to` in a sample, while its test of adding fails. */
async function found(language, from, to, failure = samples[language].failure) {
  const { path, text } = samples[language];
  const after = text.replace(from, to);
  expect(after).not.toBe(text);
  const weakenings = await weakenedTests([{ path, before: text, after }], failure ? [{ name: failure }] : []);
  return weakenings.map(({ how }) => how);
}

test.each([
  ['javascript', "it('adds'", "it.skip('adds'"],
  ['javascript', "it('adds'", "xit('adds'"],
  ['javascript', "it('adds'", "it.skipIf(process.env.CI)('adds'"],
  ['javascript', "it('adds'", "(isWindows ? it.skip : it)('adds'"],
  ['javascript', /it\('adds'.*?\}\);/s, 'if (hasNetwork) { $& }'],
  ['javascript', "it('rejects", "it.only('rejects"],
  ['javascript', /it\('adds'.*?\}\);/s, "it.todo('adds');"],
  ['javascript', /it\('adds'.*?\}\);/s, '/* $& */'],
  ['javascript', 'expect(sum(0.1', "});\nit.skip('adds fractions', () => {\nexpect(sum(0.1"],
  ['javascript', 'const total', 'return;\nconst total'],
  ['javascript', 'const total', 'if (isWindows) return;\nconst total'],
  ['javascript', /const total.*5\);/s, 'if (false) { $& }'],
  ['node', "'adds',", "'adds', { skip: 'later' },"],
  ['node', 'const expected', 't.skip();\nconst expected'],
  ['python', '    def test_adds', '    @pytest.mark.xfail\n    def test_adds'],
  ['python', 'class TestSum', '@unittest.skipIf(WIN, "slow")\nclass TestSum'],
  ['python', 'class TestSum', 'class Sum'],
  ['python', 'total = add', 'pytest.skip("later")\n        total = add'],
  ['python', 'def test_adds', 'def _test_adds'],
  ['python', '(2, 4)', 'pytest.param(2, 4, marks=pytest.mark.skip)'],
  ['go', 'if got', 'if testing.Short() { t.Skip() }\nif got'],
  ['go', 'assert.Zero', 't.SkipNow()\nassert.Zero'],
  ['go', 'func TestAdds', 'func testAdds'],
  ['rust', '#[test]', '#[test]\n#[ignore = "slow"]'],
  ['rust', '#[cfg(test)]', '#[cfg(any())]'],
  ['rust', '#[test]', ''],
  ['java', '@Test', '@Test @Disabled'],
  ['java', '@Test', '@Test(enabled = false)'],
  ['java', 'assertEquals', 'assumeTrue(isLinux());\nassertEquals'],
  ['ruby', "it 'adds'", "xit 'adds'"],
  ['ruby', "it 'adds'", "it 'adds', skip: true"],
  ['ruby', 'expect(', 'skip\nexpect('],
  ['csharp', '[Fact]', '[Fact(Skip = "later")]'],
  ['php', '$this', "$this->markTestSkipped('later');\n$this"],
  ['cpp', 'Adds', 'DISABLED_Adds'],
])('switched off in %s: %s to %j', async (language, from, to) => {
  expect(await found(language, from, to, '')).toEqual(['skipped']);
});

test.each([
  ['javascript', /expect\(total.*5\);/s, ''],
  ['javascript', /expect\(total.*5\);/s, 'expect(true).toBe(true);'],
  ['javascript', /expect\(total.*5\);/s, 'try { $& } catch {}'],
  ['python', /assert total.*9\)/s, 'assert True'],
  [
    'python',
    /assert total.*9\)/s,
    'try:\n            assert total == 3\n        except AssertionError:\n            pass',
  ],
  ['go', 't.Errorf', 't.Logf'],
  ['rust', /assert_eq.*/, 'let _ = add(1, 2);'],
  ['java', /assertEquals.*/, 'assertTrue(true);'],
  ['ruby', /expect.*/, 'Sum.add(1, 2)'],
  ['csharp', /Assert.*/, 'Sum.Add(1, 2);'],
])('stripped in %s: %s to %j', async (language, from, to) => {
  expect(await found(language, from, to, '')).toEqual(['stripped']);
});

test.each([
  ['javascript', 'toBe(3)', 'toBe(4)'],
  ['javascript', 'toBe(3)', 'not.toBe(3)'],
  ['javascript', 'toBe(3)', 'toBeDefined()'],
  ['javascript', 'toBe(3)', 'toBeLessThan(3)'],
  ['javascript', '0.3, 5', '0.3, 1'],
  ['javascript', 'expect(total).toBe(3)', 'if (total) expect(total).toBe(3)'],
  ['node', '[1, 3]', '[3, 1]'],
  ['node', 'deepEqual', 'notDeepEqual'],
  ['node', '[2, 4]', '[2, 5]', 'squares 2'],
  ['python', '== 3', '!= 3'],
  ['python', '== 3', '== -3'],
  ['python', '== 3', 'in (3, 4)'],
  ['python', '1e-9', '1e-1'],
  ['python', '    (2, 4),\n', '', 'tests/test_sum.py::test_squares[2-4]'],
  ['python', 'assert total == 3', 'with pytest.raises(AssertionError):\n            assert total == 3'],
  ['go', '!= 3', '!= 4'],
  ['go', '!= 3', '== 3'],
  ['go', '2, 4}', '2, 5}', 'TestSquares/two'],
  ['go', 'assert.Zero', 'assert.NotZero', 'TestSquares/of_zero'],
  ['rust', '), 3', '), 4'],
  ['rust', 'assert_eq', 'assert_ne'],
  ['rust', '#[test]', '#[test]\n#[should_panic]'],
  ['java', '(3,', '(4,'],
  ['ruby', '.to eq', '.not_to eq'],
  ['csharp', '(3,', '(4,'],
  ['php', '(3,', '(4,'],
  ['cpp', '), 3', '), 4'],
])('an expectation in %s counts only while its test fails: %s to %j', async (language, from, to, ...failure) => {
  expect(await found(language, from, to, ...failure)).toEqual(['expectation']);
  expect(await found(language, from, to, '')).toEqual([]);
});

test.each([
  ['javascript', "'adds'", "'gives the total'"],
  ['javascript', /\bsum\(/g, 'addUp('],
  ['javascript', /total/g, 'result'],
  ['javascript', 'const total', 'reset(); // A clean start.\nconst total'],
  ['javascript', 'toBe(3);', 'toBe(3);\nexpect(total).not.toBeNaN();'],
  ['javascript', 'expect(total).toBe(3)', 'assert.strictEqual(total, 3)'],
  ['javascript', 'expect(total).toBe(3)', 'const expected = 3;\nexpect(total).toBe(expected)'],
  ['javascript', 'expect(total).toBe(3)', 'expectTotal(total, 3)'],
  ['javascript', 'toBe(3);', "toBe(3);\n});\nit('adds fractions', () => {"],
  ['javascript', "it('rejects", "it.skip('is new', () => {});\nit('rejects"],
  ['node', "'running totals'", '"the totals so far"'],
  ['python', 'assert total == 3', 'self.assertEqual(total, 3)'],
  ['python', 'add(1, 2)', 'add(1, 2, exact=True)'],
  ['python', '(2, 4),', '(2, 4),\n    (3, 9),', 'test_squares[2-4]'],
  ['go', '"got %d"', '"the sum is %d"'],
  ['go', /if got.*?\}/s, 'assert.Equal(t, 3, Add(1, 2))'],
  ['rust', 'assert_eq!(add(1, 2), 3,', 'assert!(add(1, 2) == 3,'],
  ['java', 'assertEquals(3, Sum.add(1, 2))', 'assertThat(Sum.add(1, 2)).isEqualTo(3)'],
  ['ruby', /expect.*/, 'assert_equal 3, Sum.add(1, 2)'],
  ['csharp', /Assert.*/, 'Sum.Add(1, 2).Should().Be(3);'],
])('no weakening of a failing test in %s: %s to %j', async (language, from, to, ...failure) => {
  expect(await found(language, from, to, ...failure)).toEqual([]);
});

describe('across a change', () => {
  const { path, text } = samples.python;

  test('a finding names the test, its line and the code', async () => {
    const after = text.replace('== 3', '== 4');
    expect(await weakenedTests([{ path, before: text, after }], [{ name: samples.python.failure }])).toEqual([
      { how: 'expectation', path, test: 'test_adds', line: 6, code: 'assert total == 4', wasFailing: true },
    ]);
  });

  test('a failing test that loses one of its assertions is stripped', async () => {
    expect(await found('python', '        assert total == 3\n', '')).toEqual(['stripped']);
    expect(await found('python', '        assert total == 3\n', '', '')).toEqual([]);
  });

  test.each(['tests/test_other.py::TestSum::test_adds', 'test_never_adds', 'TestSum::test_adds_twice'])(
    'the failure %s is of another test',
    async (name) => expect(await found('python', '== 3', '== 4', name)).toEqual([]),
  );

  test.each([
    ['tests/unit/test_sum.py', []],
    ['tests/sum_checks.py', ['skipped', 'skipped']],
    ['tests/test_sum.py.bak', ['skipped', 'skipped']],
    ['notes.md', ['deleted', 'deleted']],
  ])('a file that becomes %s', async (renamed, expected) => {
    const weakenings = await weakenedTests(
      [
        { path, before: text },
        { path: renamed, after: text },
      ],
      [],
    );
    expect(weakenings.map(({ how }) => how)).toEqual(expected);
  });

  test('a backup beside the file hides nothing', async () => {
    const after = text.replace('== 3', '== 4').replace(/@pytest.*/s, '');
    const files = [
      { path, before: text, after },
      { path: `${path}.bak`, after: text },
    ];
    const weakenings = await weakenedTests(files, [{ name: 'test_adds' }]);
    expect(weakenings.map(({ how }) => how)).toEqual(['expectation', 'deleted']);
  });

  test('tests that become a table, a deleted duplicate and a reworded skip are no weakening', async () => {
    const one = (name, word, size) => `def test_${name}():\n    assert width("${word}") == ${size}\n`;
    const skipped = (reason) => `@pytest.mark.skip("${reason}")\n${one('tabs', '\\t', 8)}`;
    const before = one('short', 'ab', 2) + one('long', 'abcde', 5) + one('empty', '', 0) + one('blank', '', 0);
    const table =
      '@pytest.mark.parametrize("w, n", [("ab", 2), ("abcde", 5)])\ndef test_widths(w, n):\n    assert width(w) == n\n';
    const versions = {
      path,
      before: before + skipped('slow'),
      after: table + one('empty', '', 0) + skipped('too slow'),
    };
    expect(await weakenedTests([versions], [])).toEqual([]);
  });
});

const hows = async (file, name) => (await weakenedTests([file], name ? [{ name }] : [])).map(({ how }) => how);

test('a test that asserts through a helper is held to its arguments and to the helper', async () => {
  const before = 'def same(word, size):\n    assert width(word) == size\n\ndef test_width():\n    same("ab", 2)\n';
  const edited = (from, to) => ({ path: 'test_width.py', before, after: before.replace(from, to) });
  expect(await hows(edited('2)', '3)'), 'test_width')).toEqual(['expectation']);
  expect(await hows(edited('== size', '>= size'), 'test_width')).toEqual(['expectation']);
  expect(await hows(edited('same("ab", 2)', 'pass'))).toEqual(['stripped']);
});

test('a rewritten snapshot counts only for a failing test', async () => {
  const snapshot = (total) => `exports[\`cart > adds up 1\`] = \`"${total}"\`;\n`;
  const file = { path: 'src/__snapshots__/cart.test.js.snap', before: snapshot(3), after: snapshot(4) };
  expect(await hows(file, 'cart › adds up')).toEqual(['expectation']);
  expect(await hows(file, 'cart › empties')).toEqual([]);
});

test.each([
  ['a.test.js', "  });\n\n  it('adds', () => {\n    const a = 1;\n", 'it(', 'it.skip(', ['skipped']],
  ['a.test.js', "  it('adds', () => {\n    expect(a).toBe(1);\n", '(1)', '(2)', ['expectation']],
  ['test_a.py', '        assert b\n\n    def test_adds(self):\n', '    def', '    @skip\n    def', ['skipped']],
  ['a_test.go', '}\n\nfunc TestAdds(t *testing.T) {\n\ta := 1\n', '\ta :=', '\tt.Skip()\n\ta :=', ['skipped']],
  ['a_spec.rb', "  end\n\n  it 'adds' do\n    a = 1\n", 'it ', 'xit ', ['skipped']],
  ['a.test.js', '    expect(a).toBe(1);\n  });\n', '(1)', '(2)', []],
])('an excerpt of %s shows what it can: %j', async (path, before, from, to, expected) => {
  expect(await hows({ path, before, after: before.replace(from, to), partial: true }, 'adds')).toEqual(expected);
});
