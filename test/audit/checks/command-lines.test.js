import { expect, test } from 'vitest';
import { readChecks } from '../../../src/audit/checks/read-checks.ts';
import { brief, captures } from './captures.js';

const good = '3 passed in 0.10s';
const bad = 'FAILED tests/test_a.py::test_a - assert 1 == 2\n1 failed, 2 passed in 0.10s';
const outputOf = (...names) => names.map((name) => captures[name].output).join('\n');
const lines = (text) => text.trim().split(/\n */);
const read = async (command, output, exitCode, pipelines) =>
  (await readChecks({ command, output, exitCode, pipelines })).map(brief).join(', ');

test.each([
  ...lines(`npm test
    npm t
    pnpm -r --filter web run test:unit
    yarn workspace web test
    bun run test
    yarn jest
    npx -y vitest@4 run
    node node_modules/jest/bin/jest.js
    node --import tsx --test
    uv run --with pytest-cov python -m pytest
    poetry run coverage run -m pytest
    $PYTHON -m unittest discover -s tests
    bundle exec rspec
    make -j 4 -C api test
    just test
    mise exec -- go test ./...
    mise run test
    CI=1 timeout 60 env A=b cargo +nightly test
    bash -lc 'cd api && pytest'
    ./gradlew :app:testDebugUnitTest
    ./mvnw -q clean verify
    tox -e py311
    docker exec -it -w /app web sh -c "pytest -q"
    docker compose run --rm web python manage.py test
    ./run_tests.sh
    python tests/runtests.py --settings test_sqlite`).map((command) => [command, 'tests']),
  ...['npx tsc -p . --noEmit', 'npm run typecheck', 'python -m mypy .', 'cargo check'].map((command) => [
    command,
    'types',
  ]),
  ...['pnpm lint', 'ruff check', 'go vet ./...', 'cargo clippy', 'tox -e lint'].map((command) => [command, 'lint']),
  ...['make', 'npm run build', 'mvn test -DskipTests', 'cargo test --no-run'].map((command) => [command, 'build']),
])('%s is a check', async (command, kind) => {
  expect(await read(command, '', 1)).toBe(`${kind} failed`);
});

test.each([
  ...lines(`cat test.log
    tail -5 pytest.out | grep failed
    grep -rn "pytest" .
    git log -1
    git commit -m "npm test"
    gh run view 12 --log
    docker logs tests
    ssh ci cat out.txt
    cat out.txt | ./colour.sh
    echo pytest; echo "1 failed, 2 passed in 0.10s"
    python -c "print(open('out').read())"
    python tidy.py test.log
    ./tidy.sh; cat out.txt
    pytest --version
    pytest --collect-only -q
    npm test -- --listTests
    npx jest --help
    cargo test -- --list
    go test -list .
    make -n test
    bash -n run_tests.sh
    pip install pytest
    npm install jest
    which pytest
    f() { pytest; }`),
  'cat > run.sh <<END\npytest\nEND',
])('%j is no check, whatever it prints', async (command) => {
  expect(await read(command, bad, 0)).toBe('');
});

test.each([
  // The summary, then the check's own exit code.
  ['./ci.sh', bad, 0, 'tests failed 2/1/-'],
  ['./ci.sh', 'All checks passed!', 0, ''],
  ['pytest --cov', good, 1, 'tests failed 3/-/-'],
  ['pytest | grep -v passed', '', 1, 'tests unknown'],
  ['pytest | grep -E "passed|failed" | grep nothing', good, 1, 'tests passed 3/-/-'],
  ['tsc | head', '', 0, 'types unknown'],
  ['tsc || true', '', 0, 'types unknown'],
  ['tsc; echo done', 'done', 0, 'types unknown'],
  ['tsc && echo done', 'done', 0, 'types passed'],
  ['tsc || exit 1; echo done', 'done', 0, 'types passed'],
  ['! tsc', '', 0, 'types failed'],
  ['tsc &', '', 0, 'types unknown'],
  ['tsc', '', undefined, 'types unknown'],
  ['set -e; tsc; eslint .', '', 0, 'types passed, lint passed'],
  ['set -o pipefail; tsc | tail', '', 2, 'types failed'],
  ['set -o pipefail; tsc | head', '', 141, 'types unknown'],
  ['cd web && tsc; echo "exit: $?"', 'exit: 2', 0, 'types failed'],
  [`tsc | tail; echo \${PIPESTATUS[0]}`, '0', 0, 'types passed'],
  ['tsc | tail; echo $?', '0', 0, 'types unknown'],
  ['make test 2>&1 | tail -1', 'make: *** [Makefile:2: test] Error 1', 0, 'tests failed'],
  ['npm ci && npm test', 'npm error network', 1, 'tests unknown'],
  // Checks that never ran.
  ['cd nowhere && pytest', 'bash: line 1: cd: nowhere: No such file or directory', 1, ''],
  ['pytest 2>&1 | tail', '/bin/bash: line 1: pytest: command not found', 0, ''],
  [
    'python -m pytest || python -m unittest',
    `/usr/bin/python: No module named pytest\n${outputOf('unittest/passing')}`,
    0,
    'tests passed 2/-/1',
  ],
  ['npm run lint', 'npm error Missing script: "lint"', 1, ''],
  ['npm run lint && npm test', outputOf('eslint/failing'), 1, 'lint failed -/2/-'],
  ['npm run build && npm test', outputOf('tsc/plain'), 2, 'build failed -/2/-'],
  ['npm run lint && npm test', '> tiny@1.0.0 lint\n> odd-linter\n\nno good', 1, 'lint failed'],
  ['go build ./... && go vet ./... && go test ./...', outputOf('go/build'), 1, 'build failed -/1/-'],
  ['cargo build && cargo test', outputOf('cargo/build'), 101, 'build failed -/1/-'],
  // Several checks.
  ['npm run lint && npm test', outputOf('jest/failing'), 1, 'lint passed, tests failed 3/2/1'],
  ['go build ./... && go vet ./... && go test ./...', outputOf('go/vet'), 1, 'build passed, lint failed -/1/-'],
  ['go build ./... && go test ./...', outputOf('go/broken'), 1, 'build passed, tests failed'],
  [
    'go test ./ok && go test ./bad',
    `ok  \ttiny/ok\t0.1s\n${outputOf('go/local')}`,
    1,
    'tests passed, tests failed -/2/-',
  ],
  ['cargo build && cargo test', outputOf('cargo/build-passing', 'cargo/broken'), 101, 'build passed, tests failed'],
  ['pytest a | tail -2; pytest b | tail -1', `${bad}\n${good}`, 0, 'tests failed 2/1/-, tests passed 3/-/-'],
  ['pytest a; pytest b; echo', bad, 0, 'tests unknown, tests unknown'],
  [
    'ls | sort | cat\nmypy . && pytest',
    outputOf('mypy/passing', 'pytest/passing'),
    0,
    'types passed, tests passed 2/-/1',
  ],
  ['npm test', outputOf('tsc/plain'), 2, 'tests failed'],
  ['for n in 1 2; do pytest; done', `${bad}\n${good}`, 0, 'tests failed 5/1/-'],
  [
    'pnpm -r test',
    'a test: Tests:       2 passed, 2 total\nb test: Tests:       1 failed, 1 total',
    1,
    'tests failed 2/1/-',
  ],
  // Output that is partly or wholly elsewhere.
  ['pytest > log 2>&1; tail -2 log', bad, 0, 'tests failed 2/1/-'],
  ['pytest > new.log; cat old.log', bad, 0, 'tests unknown'],
  ['cat old.log; pytest', `${bad}\n${good}`, 0, 'tests passed 3/-/-'],
  ['go test ./... | grep -v ^ok', '?   \ttiny/none\t[no test files]', 0, 'tests unknown'],
  ['go test ./... | grep ^ok', 'ok  \ttiny/ok\t0.1s', 0, 'tests unknown'],
  ['go test ./... | grep -E "^(ok|FAIL)"', 'ok  \ttiny/ok\t0.1s', 0, 'tests passed'],
  ['go test -v ./... | tail -3', '--- PASS: TestB (0.00s)\nPASS\nok  \ttiny/ok\t0.1s\n[exit 0]', 0, 'tests passed'],
  ['go test -v ./... | tail -40', `${outputOf('go/passing')}\n[exit 0]`, 0, 'tests passed 2/-/1'],
  [
    'go test -v ./...',
    `[… The middle is left out: 1 MB were printed. …]\n${outputOf('go/passing')}`,
    0,
    'tests passed',
  ],
  ['go test ./...', 'ok  \ttiny/ok\t0.1s\n[Still running, id sh-1. Use shell_input.]', undefined, 'tests unknown'],
  ['npm test | grep -E "^# (pass|fail)"', '# pass 4\n# fail 0', 0, 'tests passed 4/-/-'],
])('%j, case %#', async (command, output, exitCode, expected) => {
  expect(await read(command, output, exitCode)).toBe(expected);
});

test('the recorded code of its own stage decides where there is no summary', async () => {
  const command = 'cd web && tsc | head; eslint . | tail && npm test';
  const codes = (first, second) => [
    { start: command.indexOf('tsc'), exitCodes: first },
    { start: command.indexOf('eslint'), exitCodes: second },
  ];
  expect(await read(command, '', 0, codes([0, 0], [1, 0]))).toBe('types passed, lint failed, tests passed');
  expect(await read(command, '', 1, codes([141, 0], [0, 1]))).toBe('types unknown, lint passed');
  expect(await read('pytest | tail', good, 0, [{ start: 0, exitCodes: [1, 0] }])).toBe('tests failed 3/-/-');
});

test('a reading has its own command, its folder and its marks', async () => {
  const command =
    'cd api; git stash -u && (cd v2 && CI=1 uv run pytest -k "a b" 2>&1 | tail -2); git stash pop; pytest -q -n 4 tests';
  const common = { kind: 'tests', runner: 'pytest' };
  const failures = [{ name: 'tests/test_a.py::test_a', file: 'tests/test_a.py' }];
  const marks = { partial: true, hidden: true, baseline: true };
  expect(await readChecks({ command, output: `${bad}\n${good}`, exitCode: 0 })).toEqual([
    {
      ...common,
      command: 'CI=1 uv run pytest -k "a b"',
      directory: 'api/v2',
      status: 'failed',
      passed: 2,
      failed: 1,
      failures,
      ...marks,
    },
    { ...common, command: 'pytest -q -n 4 tests', directory: 'api', status: 'passed', passed: 3, failures: [] },
  ]);
});

test('huge and odd text takes linear time', async () => {
  const everySign = Object.values(captures)
    .map(({ output }) => output)
    .join('\n');
  const started = process.cpuUsage();
  for (const piece of [' ', '\n', '1 a, ', '_ ', '\x1b[', '\r', 'FAILED a.py::b[', '  1) a\n', '# pass 1\n', 'a:1']) {
    await readChecks({
      command: 'make test',
      output: `${everySign}\n${piece.repeat(100_000 / piece.length)}`,
      exitCode: 0,
    });
  }
  for (const piece of ['pytest | ', 'pytest && ', '( ', 'env ']) await read(`${piece.repeat(3000)}pytest`, good, 0);
  expect(process.cpuUsage(started).user / 1e6).toBeLessThan(6);
});
