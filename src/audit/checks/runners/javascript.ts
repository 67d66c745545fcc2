import { type Cursor, countOf, errorCount, failureIn, placeAfter, summaryReader, tally } from './reading.ts';
import type { Runner } from './runner.ts';

const stackFrame = /^\s+at (?:.* \()?(?:file:\/\/)?(?<file>[^\s()]+):(?<line>\d+):\d+\)?$/;

/** Jest and Vitest count a file that did not load on a line of its own, and not among the tests. */
function testsLine({ line, lines, at }: Cursor, otherFailure: RegExp) {
  const counts = {
    passed: countOf(line, 'passed'),
    failed: countOf(line, 'failed'),
    skipped: countOf(line, 'skipped'),
  };
  const failedElsewhere = [lines[at - 1], lines[at + 1]].some((near) => otherFailure.test(near ?? ''));
  return failedElsewhere ? { ...counts, status: 'failed' as const } : tally(counts);
}

const jestSummary = /^Tests: +(\d+ \w+, )*\d+ total$/m;

export const jest: Runner = {
  name: 'jest',
  invocations: [
    {
      start: /^(jest|(react-scripts|craco) test)/,
      kind: 'tests',
      idle: '--listTests --showConfig --clearCache --init --watchAll -v',
      choosing: '-t --testNamePattern --testPathPattern --testPathPatterns -o --onlyChanged --onlyFailures --shard',
      valued: '-c --config -w --maxWorkers --env --reporters --rootDir',
    },
  ],
  sign: /^Tests: +(\d+ \w+, )*\d+ total$|^No tests found, exiting with code|^ ?FAIL +\S+.*\n {2}● /m,
  read: summaryReader({
    heading: /^ ?(?:FAIL|PASS) +(?:\S+ +)?(?:\.\/)?(\S+\.[cm]?[jt]sx?)/,
    before(cursor) {
      const found = failureIn(cursor.line, /^ {2}● (?!Console$|Cannot log after)(?<name>\S.*)/);
      if (!found) return undefined;
      const place = placeAfter(cursor, stackFrame, /^ {2}● /);
      return { ...found, ...(cursor.file && !place.file?.endsWith(cursor.file) ? { file: cursor.file } : place) };
    },
    brief: ({ line }) => failureIn(line, /^\s+✕ (?<name>.+?)(?: \(\d+ m?s\))?$/),
    summary(cursor) {
      if (cursor.line.startsWith('No tests found, exiting')) return tally({});
      return jestSummary.test(cursor.line) ? testsLine(cursor, /^Test Suites: \d+ failed/) : undefined;
    },
  }),
};

const vitestSummary = /^ *Tests {2}(no tests|\d+ (failed|passed|skipped|todo|expected fail).* \(\d+\))$/m;
const vitestFailure = /^ ?FAIL {2}(?:\|\S+\| | \S+ {2})?(?<file>\S+) (?:> |(?=\[ ))(?<name>.+)/;

export const vitest: Runner = {
  name: 'vitest',
  invocations: [
    {
      start: /^vitest(?! (list|init|bench|watch|dev)( |$))( run)?/,
      kind: 'tests',
      idle: '-v',
      choosing: '-t --testNamePattern --project --changed --shard --dir',
      valued: '-c --config --reporter --root -r --environment --pool',
    },
  ],
  sign: new RegExp(`${vitestSummary.source}|^No test files found, exiting|^ FAIL {2}\\S+ > `, 'm'),
  read: summaryReader({
    before(cursor) {
      const found = failureIn(cursor.line, vitestFailure);
      const place = found && placeAfter(cursor, /^ ❯ (?:\S+ )?(?<file>\S+):(?<line>\d+):\d+$/, /^⎯/);
      return found && place?.file === found.file ? { ...found, ...place } : found;
    },
    brief: ({ line }) => failureIn(line, /^\s+× (?<name>.+?)(?: \d+ms)?$/),
    summary(cursor) {
      if (cursor.line.startsWith('No test files found, exiting')) return tally({});
      return vitestSummary.test(cursor.line)
        ? testsLine(cursor, /^ *(Test Files {2}\d+ failed|Errors {2}\d)/)
        : undefined;
    },
  }),
};

const passing = /^ *\d+ passing \(\d+m?[sm]\)$/m;

/** A failure's suites and name stand on a line each, and the last one ends in a colon. */
function mochaFailure(cursor: Cursor) {
  const first = /^ {2}\d+\) (.+)/.exec(cursor.line)?.[1];
  if (!first) return undefined;
  const titles = [first];
  for (const next of cursor.lines.slice(cursor.at + 1, cursor.at + 12)) {
    if (titles.at(-1)?.endsWith(':') || !/^ {7,}\S/.test(next)) break;
    titles.push(next.trim());
  }
  const name = titles.join(' ');
  return name.endsWith(':') ? { name: name.slice(0, -1), ...placeAfter(cursor, stackFrame, /^ {2}\d+\) /) } : undefined;
}

export const mocha: Runner = {
  name: 'mocha',
  invocations: [
    {
      start: /^(_?mocha|ts-mocha)/,
      kind: 'tests',
      idle: '-V -w',
      choosing: '-g --grep -f --fgrep',
      valued: '-r --require -R --reporter -t --timeout --config -u --ui',
    },
  ],
  sign: passing,
  read: summaryReader({
    after: mochaFailure,
    summary({ line, lines, at, view }) {
      if (line.startsWith('Error: No test files found')) return tally({});
      const alone =
        /^ *\d+ failing$/.test(line) && !lines.slice(Math.max(at - 2, 0), at).some((one) => passing.test(one));
      if (!alone && !passing.test(line)) return undefined;
      const block = [
        line,
        ...lines.slice(at + 1, at + 3).filter((next) => /^ *\d+ (pending|failing)$/.test(next)),
      ].join();
      const counts = {
        passed: countOf(block, 'passing'),
        failed: countOf(block, 'failing'),
        skipped: countOf(block, 'pending'),
      };
      return counts.failed || view.showsLast('  1 failing') ? tally(counts) : counts;
    },
  }),
};

export const tsc: Runner = {
  name: 'tsc',
  invocations: [
    {
      start: /^(tsc|tsgo|vue-tsc)/,
      kind: 'types',
      idle: '--init --showConfig --listFilesOnly --clean -v -w',
      valued: '-p --project --target --module --moduleResolution --lib --outDir --jsx --types --pretty',
    },
  ],
  sign: /(^|: | - )error TS\d+: /m,
  read: summaryReader({
    before: ({ line }) =>
      failureIn(line, /^(?:(?<file>\S.*?)[(:](?<line>\d+)[,:]\d+(?:\):| -) )?error (?<name>TS\d+: .+)/),
    countable: 'a.ts(1,1): error TS2304: Cannot find',
    summary: ({ line }) =>
      /^Found \d+ errors? in (the same file|\d+ files\.|\S+:\d+$)/.test(line)
        ? errorCount(countOf(line, 'errors?') ?? 0)
        : undefined,
  }),
};

const eslintSummary = /^✖ \d+ problems? \(\d+ errors?, \d+ warnings?\)$/m;

export const eslint: Runner = {
  name: 'eslint',
  invocations: [
    {
      start: /^eslint/,
      kind: 'lint',
      idle: '--init --print-config --env-info -v',
      valued: '-c --config --ext -f --format --max-warnings --rule --ignore-pattern',
    },
  ],
  sign: eslintSummary,
  read: summaryReader({
    heading: /^((?:\/|[A-Z]:\\|\.\/).*\.\w+)$/,
    before({ line, file }) {
      const found = failureIn(line, /^ +(?<line>\d+):\d+ +error +(?<name>.+)/);
      return found && { ...found, name: found.name.replace(/ {2,}(\S+)$/, ' ($1)'), ...(file && { file }) };
    },
    summary({ line, lines, at, view }) {
      if (!eslintSummary.test(line)) return undefined;
      const tooMany = lines.slice(at, at + 5).some((next) => next.startsWith('ESLint found too many warnings'));
      const failed = countOf(line, 'errors?');
      if (failed || tooMany) return { status: 'failed', failed };
      return view.showsLast('ESLint found too many warnings') ? errorCount(0) : {};
    },
  }),
};
