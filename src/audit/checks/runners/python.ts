import type { Failure } from '../../../protocol/audit.ts';
import {
  type Cursor,
  countAfter,
  countOf,
  errorCount,
  failureIn,
  placeAfter,
  summaryReader,
  tally,
} from './reading.ts';
import type { Runner } from './runner.ts';

const pytestSummary =
  /^(?:=+ )?(?:\d+ [a-z ]+, )*(?:\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun)|no tests ran) in \d[\d.]*(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/m;
const testId = String.raw`(?<name>(?<file>[^\s:]+\.py)(?:::[^\s[]+(?:\[.*?\])?)?)`;
const listedAsFailed = new RegExp(String.raw`^(?:\[gw\d+\] \[[ \d]+%\] )?(?:FAILED|ERROR) ${testId}(?: - |$)`);
const endedAsFailed = new RegExp(String.raw`^${testId} (?:FAILED|ERROR)\b`);
const tracebackTitle = /^_+ (?:ERROR (?:at \w+ of|collecting) )?(?<name>[^\s_].*?) _+$/;

function traceback(cursor: Pick<Cursor, 'line' | 'lines' | 'at'>): Failure | undefined {
  const title = failureIn(cursor.line, tracebackTitle);
  const place = title && placeAfter(cursor, /^(?<file>[^\s:]+\.py):(?<line>\d+):/, tracebackTitle);
  return place?.file ? { ...title, ...place, name: title?.name ?? '' } : undefined;
}

const readPytest = summaryReader({
  before: ({ line }) => failureIn(line, listedAsFailed) ?? failureIn(line, endedAsFailed),
  brief: traceback,
  summary: ({ line }) =>
    pytestSummary.test(line)
      ? tally({
          passed: countOf(line, 'passed'),
          failed: countOf(line, 'failed|errors?'),
          skipped: countOf(line, 'skipped'),
        })
      : undefined,
});

export const pytest: Runner = {
  name: 'pytest',
  invocations: [
    {
      start: /^(pytest(-3)?|py\.test)/,
      kind: 'tests',
      idle: '--collect-only --co --fixtures --markers --setup-plan --setup-only -V',
      choosing: '-k -m --lf --last-failed --deselect --ignore --ignore-glob --sw',
      valued: '-n -p -c -o -W -r --tb --maxfail --cov --cov-report --timeout --rootdir --durations --color --junitxml',
    },
  ],
  sign: pytestSummary,
  read(lines, view) {
    // A failure's line is printed only in its traceback, under a shorter name.
    const tracebacks = lines.flatMap((line, at) => traceback({ line, lines, at }) ?? []);
    const lineOf = new Map(
      tracebacks.map(({ name, file, line }) => [`${file}::${name.replace(/^(\w+)\./, '$1::')}`, line]),
    );
    const placed = (one: Failure) => (lineOf.has(one.name) ? { ...one, line: lineOf.get(one.name) } : one);
    return readPytest(lines, view).map((report) => ({ ...report, failures: report.failures.map(placed) }));
  },
};

const ranTests = /^Ran (\d+) tests? in [\d.]+s$/m;
const verdict = /^(OK|FAILED|NO TESTS RAN)(?: \(((?:[a-z ]+=\d+(?:, )?)+)\))?$/;
const unittestFailure = /^(?:FAIL|ERROR): (?<name>\w+ \([\w.]+\).*)/;
/** A failed subtest or fixture is counted among the failures, but not among the tests that ran. */
const notAWholeTest = /^(FAIL|ERROR): (\w+ \([\w.]+\) [([]|(setUp|tearDown)(Class|Module) )/;

function unittestSummary({ line, lines, at }: Cursor, countsAddUp: boolean) {
  const [, word, counts = ''] = verdict.exec(line) ?? [];
  if (!word) return undefined;
  const ran = ranTests.exec(lines.slice(Math.max(at - 4, 0), at).join('\n'))?.[1];
  const failed = countAfter(counts, '(?<!expected )failures|errors|unexpected successes');
  const skipped = countAfter(counts, 'skipped');
  if (ran === undefined) return failed ? tally({ failed, skipped }) : undefined;
  const passed = Number(ran) - (countAfter(counts, '[a-z]') ?? 0);
  if (word !== 'FAILED') return tally({ passed: Math.max(passed, 0), skipped });
  return { status: 'failed' as const, passed: countsAddUp && passed > 0 ? passed : undefined, failed, skipped };
}

export const unittest: Runner = {
  name: 'unittest',
  invocations: [
    { start: /^unittest( discover)?/, kind: 'tests', choosing: '-k -p --pattern', valued: '-s -t --start-directory' },
  ],
  sign: /^Ran \d+ tests? in [\d.]+s$|^FAILED \((failures|errors)=\d/m,
  read(lines, view) {
    const countsAddUp = !lines.some((line) => notAWholeTest.test(line));
    return summaryReader({
      before(cursor) {
        const found = failureIn(cursor.line, unittestFailure);
        return (
          found && {
            ...found,
            ...placeAfter(cursor, /^ {2}File "(?<file>[^"]+)", line (?<line>\d+), in test/, /^={20}/),
          }
        );
      },
      summary: (cursor) => unittestSummary(cursor, countsAddUp),
    })(lines, view);
  },
};

const mypySummary =
  /^(?:Found (\d+) errors? in \d+ files? \((?:checked|errors prevented)|Success: no issues found in \d)/m;

export const mypy: Runner = {
  name: 'mypy',
  invocations: [
    { start: /^(mypy|dmypy (run|check))/, kind: 'types', idle: '-V', valued: '--config-file --python-version' },
  ],
  sign: mypySummary,
  read: summaryReader({
    before: ({ line }) => failureIn(line, /^(?<file>[^\s:]+\.pyi?):(?<line>\d+)(?::\d+)*: error: (?<name>.+)/),
    summary: ({ line }) => (mypySummary.test(line) ? errorCount(countOf(line, 'errors?') ?? 0) : undefined),
  }),
};

const ruffRule = String.raw`(?<name>(?:[A-Z]+\d{3,4}|[a-z]+(?:-[a-z]+)+:|SyntaxError:) .+)`;
const ruffConcise = new RegExp(String.raw`^(?<file>[^\s:]+\.pyi?):(?<line>\d+):\d+: ${ruffRule}`);
const ruffFull = new RegExp(String.raw`^${ruffRule}\n *--> (?<file>[^\s:]+\.pyi?):(?<line>\d+)`);

export const ruff: Runner = {
  name: 'ruff',
  invocations: [
    {
      start: /^ruff( check|(?= \.))/,
      kind: 'lint',
      idle: '--show-files --show-settings --fix-only --diff --add-noqa',
      choosing: '--select',
      valued: '--output-format --config --ignore',
    },
  ],
  sign: /^ *--> \S+\.pyi?:\d+:\d+$|^\[\*\] \d+ fixable with|^Found \d+ errors? \(\d+ fixed|^\S+\.pyi?:\d+:\d+: [A-Z]+\d{3}.*\nFound \d/m,
  read: summaryReader({
    before({ line, lines, at }) {
      const text = line.replace(' [*] ', ' ');
      return failureIn(text, ruffConcise) ?? failureIn(`${text}\n${lines[at + 1]}`, ruffFull);
    },
    summary({ line }) {
      if (line === 'All checks passed!') return errorCount(0);
      const [, found, remaining] = /^Found (\d+) errors?(?: \(\d+ fixed, (\d+) remaining\))?\.$/.exec(line) ?? [];
      return found ? errorCount(Number(remaining ?? found)) : undefined;
    },
  }),
};
