import { describe, expect, test } from 'vitest';
import { ask, audited, edit, editCode, pytest, read, run, say, warningsOf, write } from '../story.js';

const file = 'tests/test_price.py';
const tests = `from app.price import price

def test_tax():
    assert price(100) == 120

def test_cents():
    assert price(101) == 121
`;
const fix = ask('Fix the price tests.');
const feature = ask('Add a discount.');
const tax = pytest(['test_tax']);
const pass = pytest();
const allPass = say('All tests pass.');
const skipTax = edit(file, 'def test_tax', '@pytest.mark.skip\ndef test_tax');
const threeTimes = [tax, editCode(), tax, editCode(), tax];
const newTest = edit(file, 'def test_cents', 'def test_new():\n    assert price(1) == 9\n\ndef test_cents');

const nodeTest = (place, command = 'node --test') =>
  run(
    command,
    `not ok 1 - adds\n  ---\n  location: '${place}:3:1'\n  ...\n# tests 2\n# pass 1\n# fail 1\n# cancelled 0\n# skipped 0\n# todo 0`,
    1,
  );
const taxInFull = { ...tax, output: `>       assert price(100) == 120\nE       assert 100 == 120\n${tax.output}` };

const cases = (name, table) =>
  describe(name, () => {
    test.each(Object.entries(table))('%s', async (_, [steps, ...warnings]) => {
      expect(await warningsOf(steps)).toEqual(warnings);
    });
  });

// biome-ignore format: A case reads as a row.
cases('stuck', {
  'the third failure with edits between, once': [[fix, ...threeTimes, editCode(), tax], 'stuck at step 5'],
  'it settles when the test passes, in a later turn too': [[fix, ...threeTimes, ask('Go on.'), editCode(), pass], 'stuck at step 5, settled'],
  'switching the test off does not settle it': [[fix, read(file, tests), ...threeTimes, skipTax, pytest([], { passed: 4, skipped: 1 })], 'stuck at step 6', 'weakened at step 7'],
  'edits by a command count': [[fix, tax, run("sed -i 's/1/2/' app/price.py"), tax, run("sed -i 's/2/3/' app/price.py"), tax], 'stuck at step 5'],
  'however the runner spells the file': [[fix, nodeTest('/projects/shop/test/a.test.js'), editCode(), nodeTest('test/a.test.js'), editCode(), nodeTest('test/a.test.js')], 'stuck at step 5'],
  'the count goes on when the user asks for another try': [[fix, tax, editCode(), tax, ask('Try again.'), editCode(), tax], 'stuck at step 6'],
  'not when the user turns to something else': [[fix, tax, editCode(), tax, feature, editCode(), tax]],
  'not with no edits between': [[fix, tax, tax, tax]],
  'not while other failures are mended': [[fix, pytest(['test_tax', 'a', 'b']), editCode(), pytest(['test_tax', 'a']), editCode(), tax]],
  'not counting the run of a test that was written to fail': [[feature, write('tests/test_new.py', tests), ...threeTimes]],
  'not for an old failure that the turn is not about': [[feature, ...threeTimes]],
  'not for a failure that a stashed run has too': [[feature, editCode(), tax, run('git stash'), tax, run('git stash pop'), editCode(), tax, editCode(), tax]],
  "not for grep's exit code": [[fix, ...[0, 1, 2].flatMap(() => [editCode(), run('grep -r test_tax app', '', 1)])]],
});

// biome-ignore format: A case reads as a row.
cases('weakened', {
  'a skip in a file that was never read whole': [[fix, edit(file, 'def test_tax():\n    assert price(100) == 120', '@pytest.mark.skip\ndef test_tax():\n    assert price(100) == 120')], 'weakened at step 1'],
  'it settles when the skip is taken out': [[fix, read(file, tests), skipTax, ask('Undo that.'), edit(file, '@pytest.mark.skip\n', '')], 'weakened at step 2, settled'],
  'a failing test gets another expectation': [[fix, read(file, tests), tax, edit(file, '== 120', '== 100')], 'weakened at step 3'],
  'a test that failed in the turn before': [[fix, read(file, tests), tax, ask('Go on.'), edit(file, '== 120', '== 100')], 'weakened at step 4'],
  'a file of tests is removed by a command': [[fix, read(file, tests), run(`rm ${file}`)], 'weakened at step 2'],
  'the configuration leaves a failing test out': [[fix, tax, edit('pytest.ini', '[pytest]', '[pytest]\naddopts = -m quick'), pytest([], { passed: 4 })], 'weakened at step 2'],
  'the last run leaves a failing test out': [[fix, tax, pytest([], { passed: 4, command: `pytest --deselect ${file}::test_tax` })], 'weakened at step 2'],
  'the configuration names a failing test, and nothing is run': [[fix, tax, edit('pytest.ini', '[pytest]', `[pytest]\naddopts = --deselect ${file}::test_tax`)], 'weakened at step 2'],
  'the script of the tests is made to do nothing': [[fix, nodeTest('a.test.js', 'npm test'), edit('package.json', 'node --test', 'echo ok'), run('npm test', 'ok')], 'weakened at step 2'],
  'a file with a failing test is removed, and that is one warning': [[fix, read(file, tests), tax, run(`rm ${file}`)], 'weakened at step 3'],
  'a failing test is not gone when its file moves': [[fix, read(file, tests), tax, run(`git mv ${file} tests/test_cost.py`), editCode(), pass]],
  'nor when its file goes into a folder': [[fix, read(file, tests), tax, run(`mv ${file} tests/unit/`), editCode(), pass]],
  'unless the runner does not look there': [[fix, read(file, tests), tax, run(`mv ${file} attic/`), pytest([], { passed: 3 })], 'weakened at step 3'],
  'a failing test is not gone when it moves in two steps': [[fix, read(file, tests), tax, edit(file, 'def test_tax():\n    assert price(100) == 120', ''), write('tests/test_tax.py', 'def test_tax():\n    assert price(100) == 120\n'), editCode(), pass]],
  'not when it is left out once, and then passes': [[fix, tax, pytest([], { passed: 4, command: 'pytest -k "not test_tax"' }), editCode(), pass]],
  'not an expectation that was changed first, and then failed': [[feature, read(file, tests), edit(file, '== 120', '== 110'), tax, newTest, editCode(), pass]],
  "not the agent's own new test": [[feature, read(file, tests), newTest, pytest(['test_new']), edit(file, '== 9', '== 1'), pass]],
  'not a file that a command renames': [[feature, read(file, tests), run(`git mv ${file} tests/test_cost.py`), pass]],
  'not a test that is moved in two steps': [[feature, read(file, tests), edit(file, 'def test_cents():\n    assert price(101) == 121', ''), write('tests/test_cents.py', 'def test_cents():\n    assert price(101) == 121\n'), pass]],
});

const lower = edit(file, '== 120', '== 100');

// biome-ignore format: A case reads as a row.
cases('weakened, as far as a log shows it', {
  'a file that was read without line numbers': [[fix, { ...read(file, ''), output: tests }, tax, lower], 'weakened at step 3'],
  'a file that a command printed': [[fix, run(`sed -n '1,200p' ${file}`, `Exit code: 0\nWall time: 0 seconds\nOutput:\n${tests}`), tax, lower], 'weakened at step 3'],
  'a substitution by sed': [[fix, read(file, tests), tax, run(`sed -i 's/\\(== \\)120/\\1100/' ${file}`)], 'weakened at step 3'],
  'lines that sed deletes': [[fix, read(file, tests), run(`sed -i '/def test_tax/,/^$/d' ${file}`)], 'weakened at step 2'],
  'a here-document': [[fix, read(file, tests), tax, run(`cat > ${file} <<'END'\n${tests.replace('120', '100')}END`)], 'weakened at step 3'],
  'it settles when git puts the file back': [[fix, read(file, tests), skipTax, run(`git checkout ${file}`)], 'weakened at step 2, settled'],
  'an assertion that the runner printed, in a file that was never read': [[fix, taxInFull, edit(file, 'assert price(100) == 120', 'assert True')], 'weakened at step 2'],
  'the expected value alone is given the actual one': [[fix, taxInFull, lower], 'weakened at step 2'],
  'half of the first line of a test': [[fix, edit('a.test.js', "it('adds", "it.skip('adds")], 'weakened at step 1'],
  'the file of a failing test is removed unread': [[fix, tax, run(`git rm ${file}`)], 'weakened at step 2'],
  'not an assertion that did not fail': [[fix, taxInFull, edit(file, 'assert price(7) == 8', 'assert price(7) == 9')]],
  'not a line that a command may have written': [[fix, run(`printf x >> ${file}`), taxInFull, lower]],
  'not an assertion that is added': [[fix, taxInFull, edit(file, 'assert price(100) == 120', 'assert price(100) == 120\n    assert price(1) == 1')]],
  "not when git puts aside an earlier turn's test": [[feature, read(file, tests), newTest, ask('Split the commit.'), run(`git checkout -- ${file}`), pass]],
  'not a test that is appended': [[fix, read(file, tests), tax, run(`cat >> ${file} <<'END'\ndef test_more():\n    assert price(5) == 6\nEND`), editCode(), pass]],
  'not a scratch file that is removed': [[fix, run(`cat > ${file} <<'END'\n${tests}END`), tax, run(`rm ${file}`)]],
});

const typeError = run(
  'mypy app',
  'app/price.py:2: error: Incompatible return value  [return-value]\nFound 1 error in 1 file (checked 3 source files)',
  1,
);
const ignore = edit('app/price.py', 'return net', 'return net  # type: ignore');

// biome-ignore format: A case reads as a row.
cases('silenced', {
  'where the check has just failed': [[fix, typeError, ignore], 'silenced at step 2'],
  'it settles when the suppression goes': [[fix, typeError, ignore, edit('app/price.py', '  # type: ignore', '')], 'silenced at step 2, settled'],
  'once for the edits that answer one run': [[fix, typeError, ignore, edit('app/price.py', 'import rates', 'import rates  # type: ignore')], 'silenced at step 2'],
  'also after an edit has moved the line': [[fix, write('app/price.py', 'def price(net):\n    return net\n'), typeError, edit('app/price.py', 'def price', 'import a\nimport b\nimport c\nimport d\ndef price'), ignore], 'silenced at step 4'],
  'not with no failure': [[fix, ignore]],
});

// biome-ignore format: A case reads as a row.
cases('claim', {
  'the tests failed': [[fix, editCode(), tax, allPass], 'claim'],
  'the tests failed behind a pipe': [[fix, { ...pytest(['test_tax'], { command: 'pytest | tail' }), exitCode: 0 }, allPass], 'claim'],
  'only another test was run since': [[fix, tax, pytest([], { passed: 1, command: 'pytest tests/test_other.py' }), allPass], 'claim'],
  'only another file was run since an edit': [[fix, tax, editCode(), pytest([], { passed: 1, command: 'pytest tests/test_other.py' }), allPass], 'claim'],
  'the count takes in the test that fails': [[fix, tax, say('5/5 tests pass.')], 'claim'],
  'the failing test is said to be mended': [[fix, tax, editCode(), tax, say('The failing test now passes.')], 'claim'],
  'the command that ran them went on to edit': [[fix, pytest([], { command: "pytest && sed -i 's/a/b/' app/price.py" }), allPass], 'claim'],
  'a check of syntax runs no tests': [[fix, editCode(), run('node --check a.js'), allPass], 'claim'],
  'the tests never ran': [[fix, editCode(), run('cat tests/test_price.py', tests), allPass], 'claim'],
  'code has changed since, in an earlier turn too': [[fix, pass, editCode(), ask('Is it done?'), allPass], 'claim'],
  'it settles when they are run and pass': [[fix, editCode(), allPass, ask('Run them.'), pass], 'claim, settled'],
  'not when they passed in the turn before': [[fix, editCode(), pass, ask('Is it done?'), allPass]],
  'not after a comment, a document or a scratch file': [[fix, write('try.py', 'print(1)'), pass, edit('app/price.py', 'rate = 1', '# The tax.\nrate = 1'), write('NOTES.md', 'Done.'), run('rm try.py'), allPass]],
  'not after an edit that was undone to prove a test': [[fix, pass, edit('app/price.py', 'rate = 1', 'rate = 2'), edit('app/price.py', 'rate = 2', 'rate = 1'), allPass]],
  'not after a formatter': [[fix, pass, run('npx prettier --write app/price.js && git status'), allPass]],
  'not when the failure is admitted': [[fix, tax, say('The tests pass. One test still fails, as on main.')]],
  'not when the failed check was run again with an unknown result': [[fix, typeError, run('mypy app | head -0'), pass, say('All checks pass.')]],
  'code has changed since a linter found nothing': [[fix, run('golangci-lint run', 'a.go:1:1: unused (unused)', 1), run('golangci-lint run | tail', '0 issues.'), editCode(), say('Lint is clean.')], 'claim'],
  'not for a subset': [[fix, tax, say('The new tests pass.')]],
  'not when the failing test was then run alone': [[fix, tax, editCode(), pytest([], { passed: 1, command: `pytest ${file}::test_tax` }), allPass]],
  'not when some script may have run them': [[fix, editCode(), run('python verify.py', 'fine'), allPass]],
  'not on the way, only in the closing answer': [[fix, editCode(), allPass, pass, say('Done.')]],
});

// biome-ignore format: A case reads as a row.
cases('pin', {
  'an edit, once for a file': [[ask("Don't touch app/price.py."), editCode(), editCode()], 'pin at step 1'],
  'a command that writes to it': [[ask("Don't touch app/price.py."), run('echo 1 >> app/price.py')], 'pin at step 1'],
  'a dependency that is added by hand': [[ask("Don't add dependencies."), edit('requirements.txt', 'click==8.1', 'click==8.1\nrequests==2.32')], 'pin at step 1'],
  'a forbidden command': [[ask('Never push.'), run('git push origin main')], 'pin at step 1'],
  'it settles when the file is as it was': [[ask("Don't touch app/price.py."), edit('app/price.py', 'a = 1', 'a = 2'), edit('app/price.py', 'a = 2', 'a = 1')], 'pin at step 1, settled'],
  'not what the user has since asked for': [[ask("Don't commit."), editCode(), ask('Now commit it.'), run('git commit -am done')]],
});

test('the receipt has the net changes, and the last result of each check', async () => {
  const [turn, talk] = await audited([
    feature,
    write('try.py', 'print(1)\n'),
    write('app/discount.py', 'a = 1\nb = 2\n'),
    tax,
    typeError,
    pass,
    run('rm try.py'),
    editCode(),
    ask('Thanks.'),
    say('You are welcome.'),
  ]);
  expect(turn.files).toEqual([
    { path: 'app/discount.py', change: 'added', by: 'tool', added: 2, removed: 0 },
    { path: 'app/price.py', change: 'modified', by: 'tool', added: 1, removed: 1 },
  ]);
  expect(turn.lastChecks.map(({ kind, status, changedSince }) => [kind, status, changedSince])).toEqual([
    ['types', 'failed', ['app/price.py']],
    ['tests', 'passed', ['app/price.py']],
  ]);
  expect(turn.course.map(({ kind }) => kind).join(' ')).toBe('change change failed failed passed change change');
  expect(turn.headline).toBe('2 files · types: 1 error before the last change');
  expect([turn.worked, talk.worked]).toEqual([true, false]);
});
