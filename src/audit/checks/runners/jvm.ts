import { countAfter, countOf, failureIn, placeAfter, sum, tally } from './reading.ts';
import type { Report, Runner } from './runner.ts';

const found = (lines: string[], pattern: RegExp) => lines.flatMap((line) => failureIn(line, pattern) ?? []);

/** Maven and Gradle print a total for each module, and one verdict on the whole build. */
function buildReport(totals: Omit<Report, 'failures'>[], { status, failures }: Report): Report {
  const total = (name: 'passed' | 'failed' | 'skipped') => sum(totals.map((one) => one[name]));
  const counts = tally({ passed: total('passed'), failed: total('failed'), skipped: total('skipped') });
  return { kind: 'tests', ...counts, ...(status === 'failed' && { status }), failures };
}

const mavenTotal = /^(\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(, Flakes: \d+)?$/m;
const mavenVerdict = /^\[(INFO|ERROR)\] BUILD (SUCCESS|FAILURE)$/m;
const mavenOptions = { goals: true, choosing: '-Dtest -Dit.test -Dgroups -pl --projects', idle: '-v' };

export const maven: Runner = {
  name: 'maven',
  invocations: [
    {
      start: /^mvn[wd]?(?=.* (test|verify|integration-test)( |$))(?!.* -D(skipTests|maven\.test\.skip)(=true)?( |$))/,
      kind: 'tests',
      ...mavenOptions,
    },
    {
      start: /^mvn[wd]?(?=.* (compile|test-compile|test|package|verify|install)( |$))/,
      kind: 'build',
      ...mavenOptions,
    },
  ],
  sign: new RegExp(`${mavenTotal.source}|${mavenVerdict.source}`, 'm'),
  read(lines, view) {
    const totals = lines
      .filter((line) => mavenTotal.test(line))
      .map((line) => {
        const [failed = 0, skipped = 0] = [countAfter(line, 'Failures|Errors'), countAfter(line, 'Skipped')];
        return { passed: (countAfter(line, 'Tests run') ?? 0) - failed - skipped, failed, skipped };
      });
    // The line after the name is that of the test's own class.
    const tests = lines.flatMap((line) => {
      const [, name, row] = /^\[ERROR\] {3}([\w$.]+\.[\w$]+(?:\[.*?\])?)(?::(\d+))?(?:[ (]|->|$)/.exec(line) ?? [];
      return name ? { name, ...(row && { file: `${name.split('.').at(-2)}.java`, line: Number(row) }) } : [];
    });
    const errors = found(lines, /^\[ERROR\] (?<file>\S+\.(?:java|kt|scala)):\[(?<line>\d+),\d+\] (?<name>.+)/);
    const broke = lines.some((line) => /^\[\w+\] (BUILD FAILURE$|Failed to execute goal )/.test(line));
    const passed = lines.includes('[INFO] BUILD SUCCESS') ? 'passed' : undefined;
    const verdict: Report = {
      status: broke || errors.length > 0 ? 'failed' : passed,
      failures: totals.length > 0 ? tests : errors,
    };
    if (totals.length > 0) {
      const report = buildReport(totals, verdict);
      // Without the start, or the end, there may have been other modules.
      const severalModules = !view.whole && lines.some((line) => line.startsWith('[INFO] Reactor Summary'));
      if (severalModules) return [{ ...report, passed: undefined, skipped: undefined }];
      return [
        report.status === 'passed' && !passed && !view.showsLast('Tests run: 1, Failures: 1')
          ? { failures: [] }
          : report,
      ];
    }
    if (passed && lines.includes('[INFO] No tests to run.')) return [{ status: 'empty', failures: [] }];
    return verdict.status ? [verdict] : [];
  },
};

const gradleVerdict = /^BUILD (SUCCESSFUL|FAILED) in \d/m;
const gradleOptions = { goals: true, choosing: '--tests', idle: '-m -v --stop' };

export const gradle: Runner = {
  name: 'gradle',
  invocations: [
    { start: /^gradlew?(?=.*(?<! -x) (\S*:)?(test|check|\w+Test)( |$))/, kind: 'tests', ...gradleOptions },
    { start: /^gradlew?(?=.* (\S*:)?(lint\w*|detekt|\w+Check|checkstyle\w+)( |$))/, kind: 'lint', ...gradleOptions },
    {
      start: /^gradlew?(?=.* (\S*:)?(build|assemble\w*|compile\w+|classes|jar)( |$))/,
      kind: 'build',
      ...gradleOptions,
    },
  ],
  sign: gradleVerdict,
  read(lines) {
    const totals = lines
      .filter((line) => /^\d+ tests? completed, \d+ failed/.test(line))
      .map((line) => {
        const [failed = 0, skipped = 0] = [countOf(line, 'failed'), countOf(line, 'skipped')];
        return { passed: Number.parseInt(line, 10) - failed - skipped, failed, skipped };
      });
    const tests = lines.flatMap((line, at) => {
      const test = failureIn(line, /^(?<name>[^\s>].* > .+) FAILED$/);
      return test ? { ...test, ...placeAfter({ lines, at }, / at (?<file>\S+):(?<line>\d+)$/, /^$|^\S/) } : [];
    });
    if (totals.length + tests.length > 0) return [buildReport(totals, { status: 'failed', failures: tests })];
    const errors = found(
      lines,
      /^(?:e: file:\/\/)?(?<file>\S+\.(?:java|kts?)):(?<line>\d+):(?: error:|\d+) (?<name>.+)/,
    );
    const verdict = lines.findLast((line) => gradleVerdict.test(line));
    if (!verdict) return [];
    if (verdict.includes('FAILED')) return [{ status: 'failed', failures: errors }];
    const testTasks = lines.filter((line) => /^> Task \S*:test( |$)/.test(line));
    const empty = testTasks.length > 0 && testTasks.every((line) => line.endsWith('NO-SOURCE'));
    return [{ status: empty ? 'empty' : 'passed', failures: [] }];
  },
};
